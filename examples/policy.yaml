version: 1
rules:
  - id: listed-hosts-only
    verdict: deny
    when: { not: { host: [api.shop.example] } }
    reason: This agent talks to the shop's API and to nothing else.
  - id: mask-cards
    verdict: rewrite
    when: { any: [{ sends: { detects: card } }, { result: { detects: card } }] }
    rewrite: { mask: tail }
    reason: Card numbers stay inside.
  - id: large-refunds
    verdict: ask
    when: { tool: refund, args: { amount: { above: 100 } } }
    reason: A refund of more than 100 needs a person.
