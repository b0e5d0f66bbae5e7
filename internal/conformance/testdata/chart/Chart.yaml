apiVersion: v2
name: chart
version: 0.1.0
