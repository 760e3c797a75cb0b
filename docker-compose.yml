services:
  nearbayes:
    build: .
    image: nearbayes
    ports: ["127.0.0.1:8000:8000"]
    environment: # each is passed on only if it is set in your shell or in .env
      - NEARBAYES_API_KEYS
      - NEARBAYES_WORKERS
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped
    stop_grace_period: 40s

  prometheus:
    profiles: [monitoring]
    image: docker.io/prom/prometheus:v3.5.0
    ports: ["127.0.0.1:9090:9090"]
    volumes: ["./deploy/prometheus:/etc/prometheus:ro"]
    restart: unless-stopped
