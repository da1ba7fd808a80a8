# NEO4J_PASSWORD has no default. Set it in the environment, or in docker/.env.
name: graphroles

x-graphroles: &graphroles
  image: graphroles
  pull_policy: never
  build:
    context: ..
    dockerfile: docker/Dockerfile
  init: true
  user: ${GRAPHROLES_USER:-1000:1000}
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  volumes:
    - ${PWD:-.}:/data
    - cache:/cache

services:
  neo4j:
    image: neo4j:5.26-community
    environment:
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD:?set it to a password of 8 or more characters}
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
    ports:
      - 127.0.0.1:7474:7474
      - 127.0.0.1:7687:7687
    volumes:
      - neo4j:/data
    healthcheck:
      # cypher-shell takes the password from its environment, which no process list shows.
      test:
        - CMD-SHELL
        - NEO4J_USERNAME=neo4j NEO4J_PASSWORD="$${NEO4J_AUTH#*/}" cypher-shell "RETURN 1"
      interval: 10s
      timeout: 20s
      retries: 6
      start_period: 60s

  # A command, not a server: docker compose run --rm graphroles embed
  graphroles:
    <<: *graphroles
    profiles: [cli]
    environment:
      NEO4J_URI: bolt://neo4j:7687
      NEO4J_USERNAME: neo4j
      NEO4J_PASSWORD: ${NEO4J_PASSWORD:?}
    depends_on:
      neo4j:
        condition: service_healthy

  # Whoever reaches the scheduler can run code on the workers, so its port is not published.
  scheduler:
    <<: *graphroles
    profiles: [dask]
    entrypoint: [dask, scheduler, --no-dashboard]

  worker:
    <<: *graphroles
    profiles: [dask]
    entrypoint: [dask, worker, "tcp://scheduler:8786", --no-dashboard]
    depends_on: [scheduler]

volumes:
  neo4j:
  cache:
