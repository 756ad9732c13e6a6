# yaml-language-server: $schema=schema.json
# For an agent that reviews or explains: it may look, and change nothing.
version: 1

lists:
  commands.read-only:
    - git stash list
    - git stash show
    - git shortlog
    - git cat-file
    - git for-each-ref
    - git reflog show
    - git worktree list
    - git remote get-url *
    - "!rg --pre"
    - "!find -fprint*"
    - "!find -fls"
    - "!tree -o"
    - "!date -s"
    - "!date --set"

  # A verb counts where a word starts, so that set_budget is no "get".
  tools.read-only:
    - mcp__*__get*
    - mcp__*__list*
    - mcp__*__read*
    - mcp__*__search*
    - mcp__*__find*
    - mcp__*__describe*
    - mcp__*__query*
    - mcp__*__fetch*
    - mcp__*__view*
    - mcp__*__*_get*
    - mcp__*__*_list*
    - mcp__*__*_read*
    - mcp__*__*_search*
    - mcp__*__*_find*
    - mcp__*__*_describe*
    - mcp__*__*_query*
    - mcp__*__*_fetch*
    - mcp__*__*_view*
    - mcp__*__*-get*
    - mcp__*__*-search*
    - mcp__*__*-fetch*
    - mcp__*__*/get
    - mcp__*__*/read
    - "!mcp__*__*_and_*"
    - "!mcp__*__*_or_*"
    - "!mcp__*__*create_*"
    - "!mcp__*__*update_*"
    - "!mcp__*__*delete_*"
    - "!mcp__*__*remove_*"
    - "!mcp__*__*write_*"
    - "!mcp__*__*add_*"
    - "!mcp__*__*_as_read"
    - "!mcp__*__mark_*"
    - "!mcp__*__set_*"
    - "!mcp__*__*_replace*"

rules:
  - id: read-only.no-changes
    verdict: deny
    when:
      any:
        - { intent: [write, delete], not: { intent: [write, delete], zone: temporary } }
        - { intent: [vcs, infra, publish, system] }
        - { intent: database, not: { sql: read } }
        - { intent: network, method: [POST, PUT, PATCH, DELETE] }
    reason: This agent may only read.
    instead: Describe the change, and let the person make it.
    examples:
      match: [echo hi > new.txt, sed -i s/a/b/ README.md, { tool: Write, args: { file_path: a.txt, content: hi } }]
      pass: [cat README.md, git log > /tmp/log.txt]

  - id: read-only.programs
    verdict: deny
    when: { not: { command: $commands.read-only } }
    reason: This agent may run only the programs in the list commands.read-only.
    instead: Use a program that only looks, such as cat, grep or git log.
    examples:
      match: [npm install, git commit -am wip, ls && ./deploy.sh, find . -exec ./fix.sh ';']
      pass: [git status, cd src && grep -rn todo . | head]

  - id: read-only.tools
    verdict: deny
    when: { tool: mcp__*, not: { tool: $tools.read-only } }
    reason: This agent may call only the tools in the list tools.read-only.
    instead: Describe the change, and let the person make it.
    examples:
      match: [{ tool: mcp__tracker__create_review }, { tool: mcp__mail__mark_as_read }]
      pass: [{ tool: mcp__tracker__list_issues }, { tool: mcp__tracker__jira_get_issue }]
