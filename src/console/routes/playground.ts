import { explainCall, explainResult } from '../../engine/explain.ts';
import { siteAt } from '../../engine/sites.ts';
import { parsePayload } from '../../hosts/payload.ts';
import { fieldsOf } from '../../http/requests.ts';
import { Fault } from '../../model/errors.ts';
import { type Arguments, HOST_NAMES } from '../../model/event.ts';
import { isWithin } from '../../model/paths.ts';
import { messageOf } from '../../model/text.ts';
import { callOf, optionalText, requiredText } from '../../model/tools.ts';
import { routes, type Shown } from '../context.ts';
import { CONSOLE_LIMITS } from '../limits.ts';

function argumentsIn(text: string): Arguments {
  try {
    return parsePayload(Buffer.from(text.trim() || '{}'));
  } catch (error) {
    throw new Fault(messageOf(error).replace('the payload', 'the text of the arguments'));
  }
}

export const playgroundRoutes = ({ place: { machine, folder } }: Shown) =>
  routes().post('/look/playground', async (context) => {
    const fields = await fieldsOf(context);
    const [args = '', result] = [optionalText(fields, 'args'), optionalText(fields, 'result')];
    if (args.length + (result?.length ?? 0) > CONSOLE_LIMITS.playgroundCharacters)
      throw new Fault(`the playground takes ${CONSOLE_LIMITS.playgroundCharacters} characters at most`);
    const agent = HOST_NAMES.find((each) => each === (fields.host ?? HOST_NAMES[0]));
    if (!agent) throw new Fault(`"host" is one of: ${HOST_NAMES.join(', ')}`);

    const { world, project } = siteAt(machine, folder, { stores: false });
    const call = callOf(requiredText(fields, 'tool').trim(), argumentsIn(args), folder);
    // Any process on this machine can ask, so a locked tab is shown the inside of no file beyond the project.
    const mayQuote = (path: string): boolean => context.var.unlocked || (!!project && isWithin(path, project.root));
    return context.json(
      result === undefined
        ? explainCall(call, { ...world, agent }, mayQuote)
        : explainResult(call, result, { ...world, agent }),
    );
  });
