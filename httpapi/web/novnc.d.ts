// noVNC ships no types. This is the part of it that the display page uses.
declare module '@novnc/novnc' {
  interface Events {
    connect: object;
    desktopname: { name: string };
    clipboard: { text: string };
  }

  export default class RFB {
    constructor(target: HTMLElement, socket: WebSocket);
    viewOnly: boolean;
    scaleViewport: boolean;
    resizeSession: boolean;
    background: string;
    focus(): void;
    clipboardPasteFrom(text: string): void;
    addEventListener<Name extends keyof Events>(name: Name, listener: (event: CustomEvent<Events[Name]>) => void): void;
  }
}
