import type uPlot from "uplot";
import type { ChartData } from "./data";
import { element, offers, readout } from "./panels";
import { createPlot } from "./plot";

/** Pointer: hover reads a bucket, a click or a drag selects. Keys: arrows read, Shift extends, Enter selects. */
class TimeChart extends HTMLElement {
  private data!: ChartData;
  private plot?: uPlot;
  private readonly tip = element("div", "chart-tip");
  private readonly offer = element("div", "chart-tip chart-offer");
  private readonly resizes = new ResizeObserver(() => this.draw());
  private bucket = 0;
  private anchor: number | null = null;

  connectedCallback(): void {
    this.data = JSON.parse(this.dataset.chart ?? "");
    this.bucket = this.data.unfinished ?? this.data.ticks.length - 1;
    this.tip.ariaLive = "polite";
    this.replaceChildren(this.tip, this.offer);
    this.onkeydown = (event) => this.press(event);
    this.onblur = () => this.read(null);
    this.resizes.observe(this);
    document.addEventListener("raah:theme", this.draw);
    document.addEventListener("pointerdown", this.leave);
  }

  disconnectedCallback(): void {
    this.resizes.disconnect();
    document.removeEventListener("raah:theme", this.draw);
    document.removeEventListener("pointerdown", this.leave);
    this.plot?.destroy();
  }

  private readonly leave = (event: Event): void => {
    if (!event.composedPath().includes(this)) this.clear();
  };

  private readonly draw = (): void => {
    this.plot?.destroy();
    this.tip.hidden = this.offer.hidden = true;
    const plot = createPlot(this, this.data, {
      setCursor: [({ cursor }) => this.read(cursor.idx ?? null)],
      setSelect: [
        ({ select }) =>
          select.width && this.select(plot.posToIdx(select.left), plot.posToIdx(select.left + select.width)),
      ],
    });
    // uPlot swallows the click that ends a drag.
    plot.over.onclick = ({ offsetX }) => (this.offer.hidden ? this.select(plot.posToIdx(offsetX)) : this.clear());
    this.plot = plot;
  };

  private x(bucket: number): number {
    return this.plot?.valToPos(bucket, "x") ?? 0;
  }

  private show(panel: HTMLElement, content: HTMLElement[], bucket: number): void {
    panel.replaceChildren(...content);
    panel.hidden = false;
    const x = this.x(bucket) + (this.plot?.over.offsetLeft ?? 0);
    const fits = x + 12 + panel.offsetWidth <= this.clientWidth;
    panel.style.left = `${fits ? x + 12 : Math.max(0, x - 12 - panel.offsetWidth)}px`;
  }

  private read(bucket: number | null): void {
    this.tip.hidden = true;
    if (bucket !== null && this.offer.hidden) this.show(this.tip, readout(this.data, bucket), bucket);
  }

  private shade(first: number, last: number): void {
    const { clientWidth = 0, clientHeight: height = 0 } = this.plot?.over ?? {};
    const left = Math.max(0, this.x(first - 0.5));
    this.plot?.setSelect({ left, width: Math.min(clientWidth, this.x(last + 0.5)) - left, top: 0, height }, false);
  }

  private select(one: number, other = one): void {
    if (!this.data.actions.length) {
      this.clear();
      return;
    }
    const [first, last] = [Math.min(one, other), Math.max(one, other)];
    // A touch screen has no hover, so a tap also reads the bucket.
    const figures = first === last ? readout(this.data, first).slice(1) : [];
    const content = offers(this.data, first, last);
    content.splice(1, 0, ...figures);
    this.tip.hidden = true;
    this.shade(first, last);
    this.show(this.offer, content, last);
  }

  private clear(): void {
    this.offer.hidden = true;
    this.anchor = null;
    this.plot?.setSelect({ left: 0, width: 0, top: 0, height: 0 }, false);
  }

  private press(event: KeyboardEvent): void {
    if (event.key === "Escape") {
      this.clear();
      this.focus();
    }
    if (event.target !== this) return;
    const end = this.data.ticks.length - 1;
    const next = { ArrowLeft: this.bucket - 1, ArrowRight: this.bucket + 1, Home: 0, End: end }[event.key];
    if (next !== undefined) {
      const anchor = event.shiftKey ? (this.anchor ?? this.bucket) : null;
      this.clear();
      this.anchor = anchor;
      this.bucket = Math.max(0, Math.min(end, next));
      this.plot?.setCursor({ left: this.x(this.bucket), top: 10 });
      if (anchor !== null) this.shade(Math.min(anchor, this.bucket), Math.max(anchor, this.bucket));
    } else if (event.key === "Enter") {
      this.select(this.anchor ?? this.bucket, this.bucket);
      this.offer.querySelector("a")?.focus();
    } else return;
    event.preventDefault();
  }
}

customElements.define("time-chart", TimeChart);
