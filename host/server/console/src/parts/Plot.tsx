// uPlot, sized by its box and coloured by the theme.

import type { VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import uPlot from "uplot";
import { theme } from "../shell/theme";
import { useSize } from "./size";

export const SERIES_COLOURS = 8;

export interface Series extends uPlot.Series {
  label: string;
  /** One of the theme's `--series-N`. */
  colour: number;
  isFilled?: boolean;
}

export interface PlotProps {
  label: string;
  /** The chart is made anew when this changes, and otherwise only takes new data. */
  shape: string;
  data: uPlot.AlignedData;
  series: Series[];
  x: uPlot.Scale & { axis?: uPlot.Axis; legend?: uPlot.Series };
  y: uPlot.Scale & { axis?: uPlot.Axis };
}

function options({ series, x, y }: PlotProps): Omit<uPlot.Options, "width" | "height"> {
  const style = getComputedStyle(document.documentElement);
  const colour = (name: string): string => style.getPropertyValue(`--${name}`).trim();
  const lines = { stroke: colour("line"), width: 1 };
  const axis = { stroke: colour("faint"), grid: lines, ticks: lines, font: "11px sans-serif" };
  return {
    padding: [10, 22, 0, 0],
    tzDate: (seconds) => uPlot.tzDate(new Date(seconds * 1000), "Etc/UTC"),
    scales: { x, y },
    axes: [x, y].map((it) => ({ ...axis, ...it.axis })),
    cursor: { y: false, drag: { x: false } },
    series: [
      x.legend ?? {},
      ...series.map((it) => {
        const stroke = colour(`series-${it.colour}`);
        return { stroke, fill: it.isFilled ? `${stroke}40` : undefined, width: 1.75, ...it };
      }),
    ],
  };
}

export function Plot(props: PlotProps): VNode {
  const canvas = useRef<HTMLDivElement>(null);
  const legend = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot | null>(null);
  const { width, height } = useSize(canvas);
  useEffect(() => {
    if (!canvas.current || width === 0) return;
    const mount = (_: uPlot, table: HTMLElement): void => legend.current?.replaceChildren(table);
    const all = { ...options(props), width, height, legend: { mount } };
    const made = new uPlot(all, props.data, canvas.current);
    plot.current = made;
    return () => {
      plot.current = null;
      made.destroy();
    };
  }, [props.shape, theme.value, width, height]);
  useEffect(() => plot.current?.setData(props.data), [props.data]);
  return (
    <figure class="plot" aria-label={props.label}>
      <div ref={canvas} class="canvas" />
      <div ref={legend} class="legend" />
    </figure>
  );
}
