services:
  nearbayes:
    build: .
    ports: ["127.0.0.1:8000:8000"]
