# The verbs of docker, kubectl and helm that only query.

docker, podman:
  read_only:
    - ps|images|logs|top|stats|port|diff|history|info|version|events|search
    - container|pod ls|list|ps|logs|top|stats|port|diff, image ls|list|history, system df|events|info
    - network|volume|context|node|service|stack|plugin|config|secret|machine ls|list, context show
    - node|service|stack ps, service logs, stack services, buildx|builder ls|du|version, buildx history ls|logs
    - network|image|context|manifest|node inspect, buildx imagetools inspect
    # The whole of a container holds its environment, and that of a volume the password of its share.
    - { if: [inspect, container|volume inspect], check: template }
    # After an image or a container, `--help` is for the program in it.
    - { if: --help, only_options: [--help], max_operands: 1 }
    - { if: [container|image|network|volume|system|context|buildx|compose --help], only_options: [--help], max_operands: 2 }
  not_read_only:
    - --host, --config, --format=*Env*
    # Uncut, the steps of a build show its arguments.
    - history --no-trunc, image history --no-trunc
    # Podman takes these after its verb too.
    - --url, --root, --runroot, --tmpdir, --runtime, --conmon, --cpu-profile, --memory-profile

docker compose, podman compose, docker-compose:
  read_only:
    - ps|ls|logs|images|top|port|version|events|stats
    # The whole configuration shows the values from `.env`.
    - if: [config --quiet|--services|--volumes|--images|--profiles]
      only_options: [--quiet, --services, --volumes, --images, --profiles, -f, -p, --profile, --env-file]

kubectl:
  when:
    get -o name: { prints: summary }
  read_only:
    - logs|top|explain|version|api-resources|api-versions|events, auth can-i|whoami, rollout status|history, plugin list
    # A file or a computed word could name a secret too.
    - { if: get|describe|wait, unless: ["** *secret*|*token*|*$*", -f|-k] }
    # The table of secrets shows only their names.
    - if: get|wait
      only_options: [-n, -A, -l, -f, -k, -w, --context, --field-selector, --no-headers, --show-labels, --for, --timeout]
    - { if: [get -o name|wide], only_options: [-n, -A, -l, -f, -k, -o, --context, --field-selector, --no-headers] }
    - { if: describe, unless: ["** *secret*|*token*", -f|-k] }
    # `config view` hides a user's token, but not those of a login provider or its helper.
    - config current-context|get-contexts|get-clusters|get-users
    - { if: cluster-info, max_operands: 1 }
    - { if: --help, only_options: [--help], max_operands: 2 }
  not_read_only:
    - --raw, --kubeconfig, --kuberc, --server, --token, --profile, --profile-output, --log-file, --cache-dir
    - --output-directory, -o *file*

kind:
  read_only: { if: get clusters|nodes, only_options: [--name] }

minikube:
  read_only: { if: [status|ip, profile|addons|service list], only_options: [] }

helm:
  read_only:
    - list|ls|status|history|hist|search|show|inspect|version|lint|template|verify
    - repo|plugin|dependency|dep list|ls, get notes|metadata
    - { if: --help, only_options: [--help], max_operands: 2 }
  not_read_only:
    - --post-renderer, --output-dir, --dependency-update, --kubeconfig, --kube-apiserver, --set-file, --debug, --dry-run
    - status --output, template|lint --values *secret*|*.env*
