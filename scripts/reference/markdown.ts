export const code = (text: string): string => `\`${text}\``;

export function table(header: readonly string[], rows: readonly (readonly string[])[]): string {
  const escaped = (cell: string): string => cell.replace(/\s+/g, ' ').replaceAll('|', '\\|');
  return [header, header.map(() => '---'), ...rows]
    .map((cells) => `| ${cells.map(escaped).join(' | ')} |`)
    .join('\n');
}
