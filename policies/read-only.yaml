# yaml-language-server: $schema=schema.json
# For an agent that reviews or explains: it may look, and change nothing.
version: 1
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
    when:
      tool: mcp__*
      not:
        {
          tool:
            [
              "*__*get*",
              "*__*list*",
              "*__*read*",
              "*__*search*",
              "*__*find*",
              "*__*describe*",
              "*__*query*",
              "*__*fetch*",
              "*__*view*",
            ],
        }
    reason: This agent may call only tools that read.
    instead: Describe the change, and let the person make it.
    examples:
      match: [{ tool: mcp__tracker__create_issue }]
      pass: [{ tool: mcp__tracker__list_issues }]
