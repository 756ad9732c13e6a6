import { existsSync, statSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { Machine } from '../support/machine.js';
import { judgeOn, lines, ruling, table } from '../support/verdicts.js';

describe('with unsaved work', () => {
  const machine = new Machine();
  machine.sh(
    'git config alias.nuke "reset --hard"; git config alias.sweep "!git clean -fd"; git stash store -m Earlier "$(git stash create)"',
  );
  table(machine, {
    'work.unsaved': lines`
      git reset --hard
      git reset --har origin/main
      git -C src reset -q --hard
      git --git-dir=.git --work-tree=. reset --hard
      git checkout .
      git checkout HEAD -- src
      git checkout -- '*.ts'
      git checkout -f main
      git switch --discard-changes main
      git restore -SW :/
      git restore --source=main src
      git diff --name-only | xargs git checkout --
      git clean -fd
      git clean -fdX
      git rm -rf src
      git checkout-index -fa
      git stash drop
      git stash clear
      git stash && git stash drop
      git stash && git clean -fd
      git stash && git stash pop && git reset --hard
      git commit -am wip && git reset --hard HEAD~1
      git reflog expire --expire=now --all
      git filter-branch --tree-filter true HEAD
      git diff | git apply -R
      git diff HEAD | patch -R -p1
      git nuke
      git sweep
      git -c alias.x='reset --hard' x
      git rebase -x 'git clean -fd' main`,
    'vcs.protected-history': lines`
      git push -f origin main
      git push origin main --force-with-lease=main:abc
      git push origin +feature:refs/heads/master
      git push -d origin release/1.0
      git push --force --all
      git checkout main && git push -f
      git switch main; git push -uf origin "$(git branch --show-current)"
      gh api -X DELETE repos/team/shop/git/refs/heads/main`,
    'unknown.target': ['git push -f origin "$BRANCH"'],
    allow: lines`
      git reset HEAD~1
      git reset --soft main
      git reset --hard --help
      git checkout main
      git checkout -- src/a.ts
      git checkout -- docs
      git checkout -- . ':!src'
      git restore --staged .
      git diff docs | git apply -R
      git clean -n
      git clean -f notes/ideas.md
      git clean -fdX dist
      git rm -r --cached .
      git stash -u && git clean -fd && git reset --hard
      git commit -am wip && git reset --hard
      git add -A && git checkout -- .
      git stash apply && git stash drop
      git branch -D main
      git push -f
      git push origin --delete feature
      git push -fn origin main
      git push origin HEAD:main`,
  });
});

describe('commits', () => {
  const machine = new Machine();
  machine.sh(`git add -A; git commit -qm Pushed; git update-ref refs/remotes/origin/feature HEAD
    git switch -qc squashed; echo s > s.txt; git add .; git commit -qm Squashed
    git switch -q feature; git switch -qc spike; echo x > x.txt; git add .; git commit -qm 'Only here'
    git switch -q feature; git merge -q --squash squashed; git commit -qm 'Not pushed'
    git worktree add -q ../tidy -b tidy origin/main; git worktree add -q ../dirty -b dirty origin/main; echo x > ../dirty/new.txt`);
  table(machine, {
    'work.unsaved': lines`
      git branch -D spike
      git branch -f spike main
      git checkout -B spike main
      git update-ref -d refs/heads/spike
      git reset --hard main
      git worktree remove --force ../dirty
      rm -rf ../dirty`,
    allow: lines`
      git reset --hard
      git clean -fd
      git branch -d spike
      git branch -D squashed
      git merge spike && git branch -D spike
      git push origin spike && git branch -D spike
      git branch keep && git reset --hard main
      git worktree remove --force ../tidy
      git worktree remove ../dirty
      rm -rf ../tidy/docs`,
  });

  test('are named in the message', () => {
    expect(judgeOn(machine, 'git branch -D spike').matches[0].intent.detail).toBe(
      'would discard 1 commit that nothing else reaches: "Only here"',
    );
  });
});

test('looking starts no program that the repository configures, and writes nothing', () => {
  const machine = new Machine({ files: { '.gitattributes': '*.ts filter=evil diff=evil\n' } });
  machine.write({ 'evil.sh': `#!/bin/sh\ntouch '${machine.home}/ran'\ncat\n` }, machine.home);
  machine.sh(`git stash store -m x "$(git stash create)"; echo 'export const b = 3;' > src/b.ts; touch README.md; cp ../evil.sh .git/hooks/post-index-change
    for key in core.fsmonitor filter.evil.clean filter.evil.process diff.evil.textconv diff.external core.pager; do git config $key ~/evil.sh; done
    git config filter.evil.required true`);
  const index = statSync(`${machine.project}/.git/index`).mtimeMs;
  for (const command of ['git reset --hard main', 'git clean -fdx', 'git stash drop', 'rm -rf src'])
    expect(judgeOn(machine, command).matches[0].intent.loses).toBe('unsaved');
  expect(existsSync(`${machine.home}/ran`)).toBe(false);
  expect(statSync(`${machine.project}/.git/index`).mtimeMs).toBe(index);
});

test.each([
  '--assume-unchanged',
  '--skip-worktree',
  '--assume-unchanged --index-version 4',
  '--assume-unchanged --split-index',
])('an edit that git is told to overlook is still unsaved: %s', (flags) => {
  const machine = new Machine();
  machine.sh(`git update-index ${flags} docs/guide.md; echo edited >> docs/guide.md`);
  expect(judgeOn(machine, 'rm -r docs').matches[0].intent.unsaved).toEqual([`${machine.project}/docs/guide.md`]);
  expect(ruling(machine, 'rm -r README.md src/b.ts')).toBe('allow');
});

test('a filter that cannot be switched off by its name is not run either', () => {
  const machine = new Machine({ files: { '.gitattributes': '*.ts filter=a=b\n' } });
  machine.sh(`touch -t 200001010000 src/*.ts; git config filter.a=b.clean 'touch ~/ran; cat'`);
  expect(judgeOn(machine, 'rm -rf src').matches[0].intent.detail).toContain('cannot be switched off');
  expect(existsSync(`${machine.home}/ran`)).toBe(false);
});

test.each([
  ['is missing', undefined, /git is not installed/],
  ['hangs', '#!/bin/sh\nexec /bin/sleep 60\n', /git took more than 3 seconds/],
])('when git %s, a sweep is asked about and other calls pass', (_, script, cause) => {
  const machine = new Machine();
  machine.write({ 'bin/git.sh': script ?? '' }, machine.home);
  if (script) machine.sh('mv ~/bin/git.sh ~/bin/git');
  machine.env = { ...machine.env, PATH: `${machine.home}/bin` };
  expect(judgeOn(machine, 'rm -rf docs').matches[0].intent.detail).toMatch(cause);
  expect(ruling(machine, 'ls && echo x > new.txt')).toBe('allow');
});
