import type { Command } from 'commander';
import type { Context } from '../../app/context.ts';
import type { Io } from '../../app/io.ts';
import { inert } from '../../base/text/inert-text.ts';
import { addNote, assign } from '../../cases/amend.ts';
import { caseName } from '../../cases/case.ts';
import type { Actor } from '../../targets/actor.ts';
import { addExamples } from '../examples.ts';
import { AS_OPTION, actorNamed, caseNamed } from '../named.ts';
import { print } from '../output.ts';
import { withDatabase } from '../with-database.ts';

export function registerCaseEdits(program: Command, io: Io): void {
  function register(
    usage: string,
    description: string,
    edit: (context: Context, actor: Actor, caseId: number, text: string) => string,
  ): Command {
    const command = program
      .command(usage)
      .description(description)
      .option(...AS_OPTION)
      .action((id: string, text: string, flags: { as?: string }) => {
        const actor = actorNamed(flags.as);
        return withDatabase(command, io, {}, (context) =>
          print(io, edit(context, actor, caseNamed(context, actor, id).id, text)),
        );
      });
    return command;
  }

  const assigning = register('assign <id> <name>', "set a case's owner", (context, actor, caseId, name) => {
    const hasChanged = assign(context, actor, { caseId }, name);
    return `${caseName(caseId)} is ${hasChanged ? 'now' : 'already'} assigned to ${inert(name)}.`;
  });
  addExamples(assigning, 'assign C-12 analyst-1');

  const noting = register(
    'note <id> <text>',
    'add a note to a case, and leave its status',
    (context, actor, caseId, text) => {
      addNote(context, actor, { caseId }, text);
      return `The note was added to ${caseName(caseId)}.`;
    },
  );
  addExamples(noting, 'note C-12 "Laptop collected" --as analyst-1');
}
