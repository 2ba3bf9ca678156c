// The reference of the command line, from the texts of its `--help`.
import type { Argument, Command, Option } from 'commander';
import { fleetHelpGroup } from '../../src/cli/fleet/commands.ts';
import { program } from '../../src/cli/program.ts';
import { code } from './markdown.ts';
import { settingTable, type Setting } from './setting-table.ts';

const sharedHeading = 'Flags of the fleet commands';

export function commandPages(): Record<string, string> {
  const all = program.commands.flatMap(leavesOf);
  const fleet = all.filter(isFleet);
  const shared = (fleet[0]?.options ?? []).filter((option) =>
    fleet.every(({ options }) => options.some((each) => isSame(each, option))),
  );
  const parts = [
    '# Commands',
    'This page lists every command of `outrigger`, with its arguments and flags. `outrigger COMMAND --help` prints the same text. ' +
      '[The command line](cli.md) says how to install it, and [Operating a fleet](operations.md#the-commands) has the exit statuses.',
    all.map((each) => `- ${linkTo(pathOf(each))}: ${markdownOf(each.description())}`).join('\n'),
    `## ${sharedHeading}`,
    `These commands all take the flags below: ${fleet.map((each) => code(pathOf(each).replace(/^\S+ /, ''))).join(', ')}.`,
    settingTable('Flag', shared.map(flagOf)),
    ...all.flatMap((each) => sectionOf(each, isFleet(each) ? shared : [])),
  ];
  return { 'docs/reference/commands.md': `${parts.join('\n\n')}\n` };
}

const leavesOf = (command: Command): Command[] =>
  command.commands.length > 0 ? command.commands.flatMap(leavesOf) : [command];

const isFleet = (command: Command): boolean => command.helpGroup() === fleetHelpGroup;

const isSame = (a: Option, b: Option): boolean =>
  a.flags === b.flags && a.description === b.description;

const pathOf = (command: Command): string =>
  command.parent ? `${pathOf(command.parent)} ${command.name()}` : command.name();

const linkTo = (heading: string, text = code(heading)): string =>
  `[${text}](#${heading.toLowerCase().replaceAll(' ', '-')})`;

function sectionOf(command: Command, shared: readonly Option[]): string[] {
  const own = command.options.filter((option) => !shared.some((each) => isSame(each, option)));
  const given = command.registeredArguments.map(argumentOf);
  return [
    `## ${pathOf(command)}`,
    sentenceOf(command.description()),
    `\`\`\`text\n${pathOf(command)} ${command.usage()}\n\`\`\``,
    ...(given.length > 0 ? [settingTable('Argument', given)] : []),
    ...(own.length > 0 ? [settingTable('Flag', own.map(flagOf))] : []),
    ...(shared.length > 0
      ? [`It takes ${linkTo(sharedHeading, 'the flags that all fleet commands have')}.`]
      : []),
  ];
}

const argumentOf = (argument: Argument): Setting => settingOf(argument.name(), argument);

function flagOf(option: Option): Setting {
  const setting = settingOf(option.flags, option);
  const variable = option.envVar ? ` The variable ${code(option.envVar)} also sets it.` : '';
  return {
    ...setting,
    ...(option.mandatory && { fallback: 'required' }),
    meaning: setting.meaning && setting.meaning + variable,
  };
}

function settingOf(name: string, input: Argument | Option): Setting {
  const [, text = '', inWords = ''] =
    /^(.*?)(?: \(default: (.*)\))?$/s.exec(input.description) ?? [];
  const literal: unknown = input.defaultValueDescription ?? input.defaultValue;
  const isShown = typeof literal === 'string' || typeof literal === 'number';
  const choices = input.argChoices ? ` Choices: ${input.argChoices.map(code).join(', ')}.` : '';
  return {
    name,
    fallback: isShown ? code(String(literal)) : markdownOf(inWords),
    meaning: text && sentenceOf(text) + choices,
  };
}

const markdownOf = (text: string): string => text.replace(/--[a-z-]+|\*/g, code);

const sentenceOf = (text: string): string =>
  `${markdownOf(text).replace(/^./, (first) => first.toUpperCase())}.`;
