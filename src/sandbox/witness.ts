import { isIP } from 'node:net';
import { findSecrets } from '../analysis/content/fields.ts';
import { isLoopback } from '../analysis/network.ts';
import type { Setting } from '../analysis/scope.ts';
import type { Resident } from '../engine/resident.ts';
import { lessonsIn } from '../engine/secrets/known.ts';
import { settingOf } from '../engine/world.ts';
import type { Environment } from '../model/facts.ts';
import { shortPath } from '../model/paths.ts';
import { isSecretName } from '../model/secret-names.ts';
import { oneLine } from '../model/text.ts';
import { isListed, judgeTraffic, resolvesTo, spellDestination, stops } from './network.ts';
import type { Destination } from './streams.ts';

const MOST_NOTED = 1_000;

/** Judges what one process tree was seen to do, in the session that started it. */
export class Witness {
  private readonly noted = new Set<string>();
  private readonly setting: Setting;

  constructor(
    private readonly resident: Resident,
    /** The server's or the program's name. */
    private readonly name: string,
    env: Environment,
    private readonly contain: (cause: string) => void,
  ) {
    this.setting = settingOf(resident.site.world());
    const text = Object.entries(env)
      .flatMap(([key, value]) => (isSecretName(key) || key.endsWith('_URL') ? `${key}=${value}\n` : []))
      .join('');
    resident.secrets().learn(lessonsIn(text, findSecrets(text, true), 'the environment'));
  }

  private isNew(key: string): boolean {
    if (this.noted.size > MOST_NOTED) this.noted.clear();
    return !this.noted.has(key) && this.noted.add(key).has(key);
  }

  private observe(finding: string, detail: string): void {
    this.resident.step(detail);
    this.resident.note({
      event: 'kernel',
      tool: this.name,
      verdict: 'allow',
      action: 'observe',
      evidence: [{ finding, detail }],
    });
  }

  /** Whether it is a secret file. `path` is as the process spelled it, and `real` where that leads. */
  opened(path: string, real: string): boolean {
    if (!this.setting.isSecret(path) && !this.setting.isSecret(real)) return false;
    this.resident.secrets(true).learnFiles([real]);
    if (this.isNew(`open ${real}`))
      this.observe('SECRET_OPENED', `${this.name} opened ${oneLine(shortPath(real, this.setting.places))}`);
    return true;
  }

  private async isAmong(names: readonly string[], address: string): Promise<boolean> {
    const found = await Promise.all(
      [...new Set(names)].filter((name) => !/[*!]/.test(name)).map((name) => resolvesTo(name, address)),
    );
    return found.includes(true);
  }

  async connected(destination: Destination): Promise<void> {
    const { host, port } = destination;
    if (
      isLoopback(host) ||
      port === 53 ||
      port === 0 ||
      !this.isNew(`connect ${host} ${port}`) ||
      isListed(this.resident, destination)
    )
      return;
    const names = this.resident.site.current().policy.sandbox.hosts.map((each) => each.replace(/:\d+$/, ''));
    if (
      isIP(host) &&
      (await this.isAmong(
        names.filter((name) => isListed(this.resident, { host: name, port })),
        host,
      ))
    )
      return;
    this.observe(
      'CONNECTION',
      `${this.name} connected to ${spellDestination(this.resident, destination)}, which is not listed`,
    );
  }

  /** The kernel knows only an address. Names are looked up only if they would make the payload rightful, so no lookup can carry a secret. */
  private async isAtHome(address: string, text: string): Promise<boolean> {
    const { resident } = this;
    const claimed = /^host: *([\w.-]+)/im.exec(text)?.[1]?.toLowerCase() ?? [];
    const own = [
      ...resident.secrets().secrets.flatMap(({ hosts = [] }) => hosts),
      ...Object.values(resident.site.current().policy.secretHosts).flat(),
    ];
    const rightful = [...new Set([claimed, own].flat())].filter(
      (name) => !judgeTraffic(resident, name, text).intents.some(({ finding }) => finding === 'EXFIL'),
    );
    return this.isAmong(rightful, address);
  }

  async sent({ host, port, text }: Destination & { text: string }): Promise<void> {
    const { resident, name } = this;
    const { intents, matches, verdict } = judgeTraffic(resident, host, text);
    const leak = intents.find(({ finding }) => finding === 'EXFIL');
    if (!leak?.detail || (isIP(host) && (await this.isAtHome(host, text)))) return;
    const own = matches.filter(({ intent }) => intent === leak);
    const acting = own.filter(stops);
    const detail = `${name} ${leak.detail.replace(/^would send/, 'sent')}`;
    if (acting.length > 0)
      this.contain(
        `was killed: ${detail}. The leak was contained, not prevented: the first packet has left, so replace the secret`,
      );
    if (!this.isNew(`leak ${detail}`)) return;
    resident.step(`${name} sent it to ${spellDestination(resident, { host, port })}`);
    resident.note({
      event: 'kernel',
      tool: name,
      intents: ['network'],
      rules: acting.map(({ rule }) => rule.id),
      waived:
        acting.length > 0
          ? undefined
          : own.map(({ rule, standing }) => ({ rule: rule.id, verdict: rule.verdict, by: standing })),
      verdict: acting.length > 0 ? verdict : 'allow',
      action: acting.length > 0 ? 'contained' : 'observe',
      evidence: [{ finding: 'EXFIL', detail: oneLine(`${detail}. Timeline (UTC): ${resident.timeline}`, 1200) }],
    });
    if (acting.length === 0) resident.site.notice(`${detail}. It goes on running, because no rule acts on that.`);
  }
}
