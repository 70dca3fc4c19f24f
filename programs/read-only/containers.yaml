# The verbs of docker, kubectl and helm that only query.

docker, podman:
  read_only:
    - ps|images|logs|top|stats|port|diff|history|info|version|events|search
    - container|image|network|volume|system|context|buildx|builder|node|service|stack|plugin|config|secret|pod|machine ls|list|ps|logs|top|stats|port|diff|history|info|version|events|df|du|show|services
    - network|volume|image|context|manifest|node inspect, buildx imagetools inspect
    # The whole of a container or a service holds its environment.
    - if: ["inspect --format=*.State*|*.Id*|*.Name*|*.Network*|*.Mounts*|*.Created*|*.Restart*|*.Repo*|*.Size*|*.Arch*",
        "container inspect --format=*.State*|*.Id*|*.Name*|*.Network*|*.Mounts*"]
      unless: ["--format=*.Config*|*Spec*|*.}*|*$*"]
    - if: ["inspect --format=*.Config.Image*|*.Config.Labels*|*.HostConfig*"]
      unless: ["--format=*.Config}*|*.}*|*$*"]
    # After an image or a container, `--help` is for the program in it.
    - { if: --help, only_options: [--help], max_operands: 1 }
    - { if: [container|image|network|volume|system|context|buildx|compose --help], only_options: [--help], max_operands: 2 }
  not_read_only: [--host, --config, --showsecret, --bootstrap, "--format=*Env*"]

docker compose, podman compose, docker-compose:
  read_only:
    - ps|ls|logs|images|top|port|version|events|stats
    # The whole configuration shows the values from `.env`.
    - { if: [config --quiet|--services|--volumes|--images|--profiles], unless: [--environment] }

kubectl:
  when:
    get -o name: { prints: summary }
  read_only:
    - get|describe|logs|top|explain|version|api-resources|api-versions|events|wait
    - auth can-i|whoami, rollout status|history, plugin list
    - config view|current-context|get-contexts|get-clusters|get-users
    - { if: cluster-info, max_operands: 1 }
    - { if: --help, only_options: [--help], max_operands: 2 }
  not_read_only:
    - --raw, --flatten, --kubeconfig, --server, --token, --profile, --profile-output, --log-file, --cache-dir
    - --output-directory, -o *-file*, describe ** *secret*
    # The table of secrets shows only their names. A file or a computed word could name one too.
    - get ** *secret*|*$* -o *$*|json*|yaml|go-template*|template*|custom-columns*
    - get ** *secret*|*$* --template, get ** *secret* -v, get -f|-k -o json*|yaml|go-template*|template*|custom-columns*

kind:
  read_only: { if: get clusters|nodes, only_options: [--name] }

minikube:
  read_only: { if: [status|ip, profile|addons|service list], only_options: [] }

helm:
  read_only:
    - list|ls|status|history|hist|search|show|inspect|version|env|lint|template|verify
    - repo|plugin|dependency|dep list|ls, get notes|metadata
    - { if: --help, only_options: [--help], max_operands: 2 }
  not_read_only:
    - --post-renderer, --output-dir, --dependency-update, --kubeconfig, --kube-apiserver, --set-file, --debug, --dry-run
    - status --output, template|lint --values *secret*|*.env*
