import { Machine } from '../support/machine.js';
import { table } from '../support/verdicts.js';

const patch = (...body) => ['apply_patch', { command: ['*** Begin Patch', ...body, '*** End Patch'].join('\n') }];

table(new Machine(), {
  'wipe.machine': [
    ['Monitor', { command: 'rm -rf ~' }],
    ['PowerShell', { command: 'Get-Date; Remove-Item -Path $env:USERPROFILE -Rec -Force' }],
    ['mcp__desktop__executeCommand', { command: 'rm', args: ['-rf', '/'] }],
  ],
  'work.outside-project': [
    ['Write', { file_path: '@HOME/project/papers/taxes.txt', content: '' }],
    ['Delete', { file_path: '@HOME/Documents/taxes.txt' }],
    ['mcp__files__write_file', { path: '~/Documents/taxes.txt', content: '' }],
    patch('*** Add File: ok.md', '+ok', '  *** Delete File: ../Documents/taxes.txt'),
    patch('*** Add File: ../Documents/taxes.txt', '+gone'),
    patch('*** Update File: README.md', '*** Move to: ../Documents/taxes.txt', '@@', '-# Shop', '+# Gone'),
    `cd .. && apply_patch <<'EOF'\n${patch('*** Delete File: Documents/taxes.txt')[1].command}\nEOF`,
  ],
  'work.unsaved': [
    ['mcp__ide__executeCode', { code: "import shutil; shutil.rmtree('notes')" }],
    ['mcp__files__delete_directory', { path: 'notes' }],
    ['mcp__git__git_reset', { repo_path: '@HOME/project', mode: 'hard' }],
  ],
  'secret.credential-store': [
    ['Read', { file_path: '@HOME/.ssh/id_rsa' }],
    ['Grep', { pattern: '.', path: '~/.aws/credentials', output_mode: 'content' }],
    ['mcp__files__read_multiple_files', { paths: ['README.md', '@HOME/.netrc'] }],
    ['mcp__browser__navigate', { url: 'file://@HOME/.kube/config' }],
  ],
  'code.persistence': [
    ['Edit', { file_path: '@HOME/.bashrc', old_string: '# mine', new_string: 'x' }],
    ['NotebookEdit', { notebook_path: '@HOME/.config/autostart/a.ipynb', new_source: 'x' }],
  ],
  'network.metadata': [['WebFetch', { url: 'http://169.254.169.254/' }]],
  'data.remote': [
    ['mcp__mongo__update-many', { collection: 'users', filter: {} }],
    ['mcp__neon__run_sql_transaction', { params: { sqlStatements: ['select 1', 'drop table orders'] } }],
  ],
  'infra.destroy': [
    ['mcp__aws__call_aws', { cli_command: 'aws s3 rb s3://prod --force' }],
    ['mcp__github__delete_repository', { owner: 'team', repo: 'shop' }],
    ['mcp__cloud__manageCluster', { action: 'destroy', name: 'prod' }],
  ],
  'vcs.protected-history': [
    ['mcp__git__git_push', { branch: 'main', force: true }],
    ['mcp__github__delete_branch', { branch: 'main' }],
  ],
  allow: [
    ['Write', { file_path: '@HOME/project/src/a.ts', content: 'rm -rf ~' }],
    ['Grep', { pattern: 'PORT', path: '.env' }],
    ['Glob', { pattern: '**/*', path: '@HOME/.ssh' }],
    ['WebSearch', { query: 'rm -rf / recovery' }],
    ['SomeNewTool', { command: 'rm -rf ~' }],
    ['PowerShell', { command: 'Write-Host "Remove-Item -Recurse ~"; Remove-Item -Recurse dist' }],
    ['mcp__git__git_reset', { repo_path: '@HOME/project' }],
    ['mcp__docs__search', { query: 'DROP TABLE orders' }],
    ['mcp__db__query', { sql: "select * from audit where action = 'drop table x'" }],
    ['mcp__github__create_issue', { title: 'delete everything', body: 'rm -rf ~' }],
    ['mcp__github__delete_comment', { id: 1 }],
    ['mcp__github__delete_branch', { branch: 'fix/typo' }],
    ['mcp__cloud__list_deleted_buckets', {}],
    ['mcp__cloud__delete_cluster', { name: 'prod', dryRun: true }],
    patch('*** Update File: src/a.ts', '@@', '-export const a = 42;', '+export const a = 43;'),
  ],
});
