services:
  nearbayes:
    build: .
    image: nearbayes
    ports: ["127.0.0.1:8000:8000"]
    # The whole folder, since a file mounted alone isn't updated when an editor replaces it.
    volumes: ["./live:/live:ro"]
    environment:
      - NEARBAYES_MODELS=/live # A model that isn't there is the bundled one.
      # Each of these is passed on only if it is set in your shell or in .env.
      - NEARBAYES_API_KEYS
      - NEARBAYES_CORRECTIONS # Such as live/corrections.csv, which is right on the host too.
      - NEARBAYES_ONLY
      - NEARBAYES_SMS_FLAG
      - NEARBAYES_SMS_THRESHOLD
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

  grafana:
    profiles: [monitoring]
    image: docker.io/grafana/grafana:12.1.0
    ports: ["127.0.0.1:3000:3000"]
    environment: # Anyone on this machine may look, and there is no admin with a default password.
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/provisioning/dashboards/nearbayes.json
    volumes:
      - ./deploy/grafana/dashboards:/etc/grafana/provisioning/dashboards:ro
      - ./deploy/grafana/datasources:/etc/grafana/provisioning/datasources:ro
    restart: unless-stopped
