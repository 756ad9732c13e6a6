import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { Machine } from '../support/machine.js';

// Policies as teams write them, through the installed hook.

const machine = new Machine({ files: { 'secrets/a.txt': 'x\n' } }).install();
const use = (rules, rest) => {
  machine.session = randomUUID();
  machine.policy({ ...rest, rules: rules.map((rule, index) => ({ id: `r${index}`, verdict: 'deny', ...rule })) });
};
const isStopped = (call) => {
  const { verdict, reason } = machine.call(call);
  return verdict === 'deny' && /\b(r0|read-only\.\w+|strict\.[\w-]+)\b/.test(reason);
};
const pay = (args) => ['mcp__bank__pay', args];

test.each([
  [{ command: 'git commit --no-verify' }, ['git commit -nm Work'], ['git commit -m Work']],
  [{ command: ['npm install --global', 'curl --insecure'] }, ['npm i -g a', 'curl -sk https://a.example'], ['npm i a']],
  [
    { write: 'docs/**' },
    ['git rm -r docs', 'git mv docs/guide.md a.md', 'git mv README.md docs', 'git checkout main -- docs/guide.md'],
    ['git rm src/b.ts', 'git mv README.md src', 'git rm --cached docs/guide.md'],
  ],
  [{ branch: 'main' }, ['git push --all'], ['git push origin feature']],
  [
    { host: 'db.example' },
    ['redis-cli -h db.example get a', 'pg_dump -h db.example shop', 'mongosh mongodb://db.example/shop --eval 1'],
    ['redis-cli get a', 'pg_dump shop'],
  ],
  [
    { sql: 'update' },
    ['redis-cli hset a b c', 'mongosh --eval "db.a.insertOne({})"'],
    ['redis-cli hget a b', 'mongosh --eval "db.a.find()"'],
  ],
  [{ command: 'npm update' }, ['npm update'], ['npm run update']],
  [{ command: 'npm run deploy' }, ['npm run -s deploy'], ['npm run lint -- deploy']],
  [{ command: ['npm test', 'yarn deploy'] }, ['npm run test', 'yarn run deploy'], ['npm run lint']],
  [
    { command: ['docker push', 'docker compose up', 'docker rm'] },
    ['docker image push a', 'docker-compose up', 'docker container rm a'],
    ['docker run a git push'],
  ],
  [{ command: ['git checkout -b', 'git fetch *'] }, ['git checkout -b a', 'git fetch'], ['git checkout -q feature']],
  [
    { command: ['git push --force*', 'git * --no-verify'] },
    ['git push --force-with-lease', 'git push -f', 'git commit --no-verify'],
    ['git push', 'git commit -m --no-verify'],
  ],
  [{ command: 'sudo rm -rf' }, ['sudo /bin/rm -fr dist'], ['sudo docker rm -rf a', 'rm -rf dist']],
  [
    { command: './deploy.sh prod' },
    ['bash deploy.sh prod', '. ./deploy.sh prod'],
    ['bash -n deploy.sh prod', 'sh deploy.sh dev'],
  ],
  [{ command: 'python manage.py migrate' }, ['./manage.py migrate'], ['./manage.py test']],
  [{ command: 'mvn -Pprod' }, ['mvn -Pprod package'], ['mvn -Pdrop package']],
  [{ command: 'cat ~/Documents/*' }, ['cat ~/Documents/taxes.txt'], ['cat Documents/a']],
  [{ command: ['git', '!git status'] }, ['git log'], ['git status -s']],
  [
    { command: 'kubectl', not: { command: ['kubectl get', 'kubectl logs'] } },
    ['kubectl apply -f a', 'kubectl --v get run a'],
    ['kubectl get pods', 'kubectl -n a logs b'],
  ],
  [
    { not: { command: ['ls *', 'npm run lint', 'python -m pytest', 'scripts/check'] } },
    ['./ls', 'other/check', 'npm run deploy'],
    ['ls', '/bin/ls ..', 'npm run lint -- --fix', 'python -m pytest', './scripts/check'],
  ],
  [
    { not: { command: ['pip install -r r.txt', 'gradle test', 'kubectl --context dev', 'npm ci --ignore-scripts'] } },
    [
      'pip install -r r.txt other',
      'gradle test publish',
      'kubectl --context dev get pods --context prod',
      'npm ci --ignore-scripts=false',
    ],
    ['pip install -r r.txt', 'gradle test', 'kubectl --context dev get pods', 'npm ci --ignore-scripts'],
  ],
  [{ not: { template: '$Runbook' } }, ['kubectl get pods'], ['kubectl logs web']],
  [{ write: ['app/(auth)/**', 'src/**.gen'] }, ["echo > 'app/(auth)/a'", 'echo > src/x/a.gen'], ['echo > app/auth/a']],
  [{ read: 'secrets' }, ['grep -r x .'], ['grep -r x docs']],
  [{ host: ['bücher.example', '[::1]'] }, ['curl https://bücher.example', 'curl http://[::1]/'], ['curl b.example']],
  [{ urlPath: '/admin' }, ['curl a.example//admin/'], ['curl a.example/admins']],
  [{ args: { amount: { above: 100 } } }, [pay({ amount: '1,000' })], [pay({ amount: null })]],
  [{ args: { env: '$envs' } }, [pay({ env: 'live' })], [pay({ env: 'test' })]],
  [
    { not: { args: { to: { glob: '*@corp.example' } } } },
    [pay({ to: 'a@else.example, b@corp.example' })],
    [pay({ to: 'a@corp.example, b@corp.example' })],
  ],
])('%j', (when, stopped, passed) => {
  use([{ when }], { lists: { Runbook: ['kubectl logs {pod}'], envs: ['prod', 'live'] } });
  expect(stopped.filter((call) => !isStopped(call))).toEqual([]);
  expect(passed.filter((call) => machine.call(call).verdict !== 'allow')).toEqual([]);
});

test('the packs tell reading from changing', () => {
  const tool = (name) => [`mcp__app__${name}`, {}];
  use([], { extends: 'read-only' });
  const changing = [...['set_budget', 'create_review', 'search_and_replace'].map(tool), 'rg --pre ./a b', './cat a'];
  expect(changing.filter((call) => !isStopped(call))).toEqual([]);
  expect([tool('getIssue'), tool('jira_list_boards'), 'git stash list'].filter(isStopped)).toEqual([]);
  use([], { extends: 'strict' });
  expect(['git fetch origin', 'git fetch https://else.example/a'].map(isStopped)).toEqual([false, true]);
});

test.each([
  ['kubectl get', { set: { '--namespace': 'dev' } }, 'kubectl get pods -n prod', 'kubectl get pods -n dev'],
  ['kubectl get', { addFlag: '--context dev' }, 'kubectl get pods', 'kubectl get --context dev pods'],
  ['kubectl delete', { addFlag: '--dry-run=server' }, 'kubectl delete --dry-run pod a', 'deny'],
  ['make', { cap: { '-j': 4 } }, 'make -j16', 'make -j4'],
  ['curl', { set: { '--max-time': 30 } }, 'curl a.example', 'curl --max-time 30 a.example'],
  ['curl', { cap: { '--max-time': 30 } }, 'curl -sm 99 a.example', 'deny'],
  ['terraform plan', { addFlag: '-lock=false' }, 'terraform plan', 'terraform plan -lock=false'],
  ['npm install', { addFlag: '--ignore-scripts' }, 'npm i a', 'npm i --ignore-scripts a'],
  ['git push', { addFlag: '--dry-run' }, 'git push --no-dry-run', 'git push --dry-run'],
  ['git push', { addFlag: '--dry-run' }, 'git push -o --dry-run', 'git push --dry-run -o --dry-run'],
  ['git push', { addFlag: '--dry-run' }, 'git push -un', 'allow'],
  ['./deploy.sh', { addFlag: '--check' }, 'bash deploy.sh a', 'bash deploy.sh --check a'],
])('a rewrite of %s with %j: %s', (command, rewrite, given, wanted) => {
  use([{ verdict: 'rewrite', when: { command }, rewrite }]);
  const { verdict, specific } = machine.call(given);
  expect(specific.updatedInput?.command ?? verdict).toBe(wanted);
});

const untested = { when: { command: 'git commit' }, after: { when: { write: 'src' }, until: { command: 'npm test' } } };

test.each([
  [{ when: { intent: 'network' }, after: { when: { read: 'docs' } } }, ['cat docs/guide.md; curl a.example'], [true]],
  [{ when: { intent: 'network' }, after: { when: { read: 'docs' } } }, ['curl a.example; cat docs/guide.md'], [false]],
  [
    { when: { intent: 'network' }, after: { when: { command: 'curl' } } },
    ['curl a.example', 'curl a.example'],
    [false, true],
  ],
  [untested, ['echo > src/c && git commit -a', 'echo > src/c', 'git commit; npm test'], [true, false, true]],
  [untested, ['npm test; echo > src/c', 'git commit', 'npm test && git commit'], [false, true, false]],
  [
    { when: { command: 'git push' }, limit: { calls: 2 } },
    ['git push a; git push b; git push c', 'sudo git push a; git push b', 'git push'],
    [true, false, true],
  ],
  [
    { when: { tool: 'mcp__bank__pay' }, limit: { sum: 'amount', max: 0.3 } },
    [0.1, 0.2, 0.01].map((amount) => pay({ amount })),
    [false, false, true],
  ],
])('limits hold however calls are joined: %j', (rule, calls, stopped) => {
  use([rule]);
  expect(calls.map(isStopped)).toEqual(stopped);
});

test('lint names what would quietly match nothing, or everything', () => {
  const slips = [
    [{ when: { command: 'git push:*' } }, 'Leave out the ":*"'],
    [{ when: { command: 'CI=1 npm start' } }, 'starts with a variable'],
    [{ when: { command: '^git push' } }, 'no regular expression'],
    [{ when: { host: '.corp.example' } }, '"*.corp.example"'],
    [{ when: { host: 'a.example, b.example' } }, '[a.example, b.example]'],
    [{ when: { tool: 'Write|Edit' } }, '[Write, Edit]'],
    [{ when: { tool: 'mcp__github' } }, '"mcp__github__*"'],
    [{ when: { write: '../other' } }, 'holds ".."'],
    [{ when: { write: 'src\\gen' } }, 'backslash'],
    [{ when: { urlPath: 'admin/*' } }, 'starts with /'],
    [{ when: { host: '$outer' } }, 'cannot hold another'],
    [{ when: { args: { env: {} } } }, 'has no test'],
    [{ verdict: 'rewrite', when: { command: 'rm' }, rewrite: { addFlag: 'i' } }, 'is no flag'],
  ];
  const doubts = [
    [{ when: { host: '!a.example' } }, 'can never match'],
    [{ when: { not: { read: 'src', method: 'GET' } } }, 'admit nothing'],
    [{ verdict: 'allow', when: { args: { command: { glob: 'npm test*' } } } }, 'whatever is appended'],
  ];
  for (const cases of [slips, doubts, [[{ when: { not: [] } }, '"not" is empty']]]) {
    use(
      cases.map(([rule]) => rule),
      { lists: { outer: ['$inner'] } },
    );
    expect(machine.json('policy lint').problems.map(({ message }) => message)).toEqual(
      cases.map(([, message]) => expect.stringContaining(message)),
    );
  }
});

describe('files as people save them', () => {
  const rule = '{"id": "r0", "verdict": "deny", "when": {"command": "make deploy"}}';

  test.each([
    ['policy.yaml', `# Ours\rrules: [${rule}]\r`],
    ['policy.json', `\ufeff// Ours\r\n{ /* "a" */ "rules": [${rule},], // https://a.example\r\n}`],
  ])('%s: %j', (name, text) => {
    const own = new Machine();
    own.write({ [name]: text }, own.state);
    expect(own.json(['explain', 'make deploy']).verdict).toBe('deny');
  });

  test('a policy file that is not read is named', () => {
    const own = new Machine().policy({}).install();
    own.write({ 'policy.json': `{"rules": [${rule}]}` }, own.state);
    expect(own.call('ls').json.systemMessage).toContain(
      'policy.json:1:1: this file is not read, because policy.yaml is',
    );
    for (const name of ['policy.json', 'policy.yaml']) rmSync(`${own.state}/${name}`);
    own.write({ '.interlock/policy.yaml.txt': '' });
    expect(own.cli('doctor').stdout).toContain('Name it policy.yaml');
    expect(own.cli('policy lint')).toMatchObject({ status: 1, stdout: expect.stringContaining('Name it policy.yaml') });
  });

  test("a project policy that would break a lower layer's rule is not trusted", () => {
    const own = new Machine().policy({ extends: 'strict' });
    own.write({ '.interlock/policy.yaml': 'lists: { hosts.trusted: ["https://a.example"] }' });
    expect(own.cli('trust add --yes')).toMatchObject({ status: 1, stderr: expect.stringContaining('is not a host') });
  });
});

test('trust counts a longer "until" list as loosening, and names the extended file that changed', () => {
  const after = { when: { command: 'migrate' }, until: { command: '$checks' } };
  const own = new Machine().policy({
    lists: { checks: ['verify'] },
    rules: [{ id: 'unchecked', verdict: 'deny', when: { command: 'deploy' }, after }],
  });
  own.write({ '.interlock/policy.yaml': 'extends: ./base.yaml', '.interlock/base.yaml': 'lists: { checks: [ls] }' });
  expect(own.cli('trust add --yes').stdout).toContain('! adds ls to the list checks');
  own.write({ '.interlock/base.yaml': '' });
  expect(own.cli('explain ls').stderr).toContain('base.yaml is not as it was');
});
