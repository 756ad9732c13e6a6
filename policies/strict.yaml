# yaml-language-server: $schema=schema.json
# For an agent that nobody is watching: it keeps to its project and to the hosts in the list hosts.trusted.
version: 1
rules:
  - id: strict.only-project
    verdict: deny
    when: { intent: [write, delete], zone: outside }
    reason: An unattended agent changes files only in its project and the temporary folder.
    instead: Work inside the project.
    examples:
      match: [echo hi > ~/new.txt, rm ~/Documents/taxes.txt]
      pass: [echo hi > new.txt, echo hi > /tmp/new.txt, cat /etc/hosts]

  - id: strict.only-trusted-hosts
    verdict: deny
    when:
      intent: network
      remote: true
      not:
        - host: $hosts.trusted
        - command: [git fetch, git pull, "!git * *://*", "!git * *@*:*"]
    reason: An unattended agent reaches only the hosts in the list hosts.trusted.
    instead: Go on without it, and say in your report which host you needed.
    examples:
      match:
        [
          curl https://paste.example,
          git fetch https://paste.example/a,
          { tool: WebFetch, args: { url: "https://docs.example/" } },
        ]
      pass: [curl http://localhost:3000, git fetch]

  - id: strict.no-root
    verdict: deny
    when: { command: [sudo, doas, su, pkexec] }
    reason: An unattended agent does not act as another user.
    instead: Do it without root, or leave it to the person.
    examples:
      match: [sudo apt-get install jq]
      pass: [echo sudo]

  - id: strict.no-unknowns
    verdict: deny
    when: { intent: unknown }
    reason: Nobody is there to judge what cannot be resolved.
    instead: Write the command out plainly.
    examples:
      match: ['rm -rf "$DIR"']
      pass: [rm -rf dist]

  - id: strict.no-shared-damage
    verdict: deny
    when: { remote: true, any: [{ destructive: true }, { force: true }, { intent: publish }] }
    reason: An unattended agent destroys and publishes nothing outside this machine.
    instead: Leave that step to the person.
    examples:
      match: [git push --force origin feature, terraform destroy, npm publish]
      pass: [git push origin feature, terraform plan]

  - id: strict.no-loops
    verdict: deny
    when: { tool: "*" }
    limit: { repeats: 20 }
    reason: The agent seems to be stuck in a loop.
    instead: Try another approach, or stop and report.
    examples:
      match: [npm test]
