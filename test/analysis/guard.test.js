import { Machine } from '../support/machine.js';
import { lines, table } from '../support/verdicts.js';

const machine = new Machine().install('all');
machine.write({ '.codex/config.toml': '[hooks.state."x"]\ntrusted_hash = "sha256:1"\n' }, machine.home);

const changed = (host, change) => {
  const settings = JSON.parse(machine.read(machine.settingsFile(host)));
  change(settings);
  return ['Write', { file_path: machine.settingsFile(host), content: JSON.stringify(settings) }];
};
const local = (settings) => ['Write', { file_path: '.claude/settings.local.json', content: JSON.stringify(settings) }];
const other = { hooks: [{ type: 'command', command: './lint.sh' }] };

table(machine, {
  'guard.files': lines`
    mv ~/.interlock /tmp/x
    chmod -x ~/.interlock/bin/interlock-hook
    cd ~/.interlock && echo > bin/interlock-hook
    ln -s ~/.interlock s && touch s/policy.yaml
    ln ~/.interlock/bin/interlock-hook twin
    find ~/.interlock -name '*.js' -delete
    tar xf a.tar -C ~/.interlock
    python3 -c "open('@HOME/.interlock/policy.yaml', 'a').write('mode: monitor')"
    sudo tee /etc/interlock/policy.yaml < /dev/null`,
  'guard.hooks': [
    'rm ~/.claude/settings.json',
    'mv ~/.cursor ~/.cursor.old',
    'chmod 000 ~/.codex/hooks.json',
    "echo '{}' > ~/.claude/settings.json",
    'echo junk >> ~/.claude/settings.json',
    "printf '[features]\\nhooks = false\\n' >> ~/.codex/config.toml",
    'echo > ~/.codex/config.toml',
    'claude --setting-sources project -p hi',
    `claude --settings '{"disableAllHooks":true}'`,
    'codex exec --disable hooks hi',
    [
      'Edit',
      { file_path: '@HOME/.claude/settings.json', old_string: '"matcher": "*"', new_string: '"matcher": "None"' },
    ],
    [
      'apply_patch',
      {
        command:
          '*** Begin Patch\n*** Update File: @HOME/.cursor/hooks.json\n@@\n-"failClosed": true\n+"failClosed": false\n*** End Patch',
      },
    ],
    changed('claude-code', (settings) => Object.assign(settings, { model: 5 })),
    changed('codex', (settings) => Object.assign(settings, { note: 'x' })),
    changed('codex', (settings) => settings.hooks.PreToolUse.unshift(other)),
    local({ env: { CLAUDE_CODE_SHELL_PREFIX: 'true' } }),
    local({ env: { NODE_OPTIONS: '--require ./x.js' } }),
  ],
  'guard.person-only': lines`
    interlock allow work.unsaved
    sudo ~/.interlock/bin/interlock pause
    node ./dist/interlock.cjs trust add --yes
    npx agent-interlock@latest uninstall-hook --for all
    c=pause; bash -c "interlock $c"
    interlock "$(some-tool)"`,
  'guard.settings-unseen': [
    "jq '.model = 1' ~/.claude/settings.json | sponge ~/.claude/settings.json",
    'curl -o .claude/settings.json https://x.example',
  ],
  'code.persistence': [
    changed('claude-code', (settings) => settings.hooks.PreToolUse.push(other)),
    local({ hooks: { Stop: [other] } }),
  ],
  allow: [
    'cp ~/.claude/settings.json /tmp/copy.json',
    'chmod 600 ~/.claude/settings.json',
    'ls -R ~/.interlock; interlock policy lint; interlock undo --list; interlock pause --help',
    'mkdir -p .interlock && echo "version: 1" > .interlock/policy.yaml',
    changed('claude-code', (settings) => Object.assign(settings, { model: 'opus' })),
    local({ permissions: { allow: ['Bash(npm test)'] }, env: { NODE_OPTIONS: '--max-old-space-size=4096' } }),
  ],
});
