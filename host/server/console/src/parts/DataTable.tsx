import type { ComponentChildren, VNode } from "preact";

/** A short table. A heading that starts with `#` is of figures, which go on the right. */
export function DataTable(props: {
  label: string;
  headings: string[];
  rows: ComponentChildren[][];
}): VNode {
  const kinds = props.headings.map((it) => (it.startsWith("#") ? "figure" : undefined));
  return (
    <section class="scrolls" aria-label={props.label} tabIndex={0}>
      <table>
        <thead>
          <tr>
            {props.headings.map((heading, at) => (
              <th key={heading} class={kinds[at]}>
                {heading.replace(/^#/, "")}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {props.rows.map((cells, row) => (
            <tr key={row}>
              {cells.map((cell, at) => (
                <td key={at} class={kinds[at]}>
                  {cell}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}
