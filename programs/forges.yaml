# The clients of code hosts, and version control other than git.

gh, glab:
  options:
    -R, --repo: value
    -X, --method: value
    -H, --header: value
    --hostname: value
    -B, --base: value
    --head: value
    -L, --limit: value
    --json: value
    --state: value
    --label: value
    --assignee: value
    --author: value
    -t, --title: text
    -b, --body: text
    --notes: text
    --description: text
    --comment: text
    --subject: text
    -m, --message: text
    -S, --search: text
    -q, --jq: text
    --template: text
    --body-file: read
    --notes-file: read
    --input: read
  verbs:
    api:
      options:
        -f, --raw-field: value
        -F, --field: value
        -t, --template: text
        -i, --include: flag
        -p, --preview: value
        --cache: value
    search:
      operands: [text...]
    auth status:
      options:
        -t, --show-token: flag
        -h, --hostname: value
    pr merge:
      options:
        -m, --merge: flag
        -s, --squash: flag
        -r, --rebase: flag
        -d, --delete-branch: flag
        -t, --subject: text
        -F, --body-file: read
    pr create, pr edit, pr comment, pr review, issue create, issue edit, issue comment:
      options:
        -F, --body-file: read
    pr view, issue view:
      options:
        -c, --comments: flag
        -w, --web: flag
        -t, --template: text

hg, svn, jj, sl, gt:
  operands: [verb]
  options:
    -R, --repository: value
    -m, --message: text
