"""The course's one colour code, and the look of its figures and cards."""

from typing import Any

from matplotlib.colors import LinearSegmentedColormap

# Hues after Okabe and Ito's palette, which stays distinct under colour blindness.
COLOURS = {
    "data": "#1f2430",
    "truth": "#6b7280",
    "mean": "#0b6fb8",  # the model under study, and its band
    "rival": "#d9580d",  # whatever it is compared with
    "inducing": "#b5469a",
    "hidden": "#0a9270",  # a hidden layer or a latent variable
    "guide": "#c3c8d1",
    "low": "#e2a012",
    "middle": "#4faee0",
    "high": "#5b3a9b",
}
SERIES = ("#0b6fb8", "#e2a012", "#0a9270", "#b5469a", "#4faee0", "#d9580d")  # several draws
COLOUR_MAPS = {
    "density": LinearSegmentedColormap.from_list(
        "density", ["#ffffff", "#a9d0ee", "#0b6fb8", "#0a2c52"]
    ),
    "signed": LinearSegmentedColormap.from_list("signed", ["#d9580d", "#ffffff", "#0b6fb8"]),
}

FIGURE_STYLE: dict[Any, Any] = {
    "font.size": 10.5,
    "figure.constrained_layout.wspace": 0.04,
    "figure.constrained_layout.w_pad": 0.06,
    "figure.constrained_layout.h_pad": 0.06,
    "axes.titlesize": 11.5,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#9aa1ad",
    "axes.labelcolor": "#3b4252",
    "text.color": "#1f2430",
    "xtick.color": "#9aa1ad",
    "ytick.color": "#9aa1ad",
    "xtick.labelcolor": "#565e6e",
    "ytick.labelcolor": "#565e6e",
    "xtick.labelsize": 9.5,
    "ytick.labelsize": 9.5,
    "legend.frameon": False,
    "legend.fontsize": 10,
}

CSS = """<style>
.dgp-card { border: 1px solid var(--jp-border-color2); border-radius: 8px; padding: 10px 14px;
  margin: 4px 0; width: 100%; max-width: 960px; box-sizing: border-box; }
.dgp-card .widget-html-content, .dgp-card .widget-htmlmath-content { line-height: 1.5;
  font-size: var(--jp-content-font-size1); min-width: 0; flex: 1; }
.dgp-card p { margin: 0.25em 0; }
.dgp-card pre { background: var(--jp-layout-color2); padding: 8px; overflow-x: auto;
  line-height: 1.35; }
.dgp-card .widget-button, .dgp-card .widget-toggle-button { border-radius: 5px; width: auto;
  padding: 0 14px; flex: none; }
.dgp-card table { border-collapse: collapse; width: 100%; }
.dgp-card th, .dgp-card td { border-bottom: 1px solid var(--jp-border-color2); padding: 6px 10px;
  text-align: left; vertical-align: top; }
.dgp-card a { color: var(--jp-content-link-color); }
.dgp-row { flex-flow: row wrap; align-items: center; gap: 0 14px; }
.dgp-row .widget-label { width: auto; }
.dgp-row .widget-slider { width: 285px; }
.dgp-row .widget-readout { min-width: 44px; max-width: 56px; }
.dgp-row .widget-checkbox, .dgp-row .widget-dropdown { width: auto; }
.dgp-row .widget-dropdown select { width: auto; flex: none; padding-right: 28px; }
.dgp-row .widget-toggle-buttons, .dgp-row .widget-toggle-buttons > div { display: flex;
  align-items: center; }
.dgp-row .widget-toggle-buttons .widget-label { margin-right: 6px; }
.dgp-card .widget-toggle-button.mod-active { background: #0b6fb8; color: white; box-shadow: none; }
.dgp-picture { width: 100%; margin: 4px 0; border-radius: 4px; }
.dgp-option { align-items: baseline; gap: 8px; overflow: visible; }
.dgp-note { border-left: 4px solid #9aa1ad; padding: 3px 10px; margin: 3px 0; border-radius: 2px;
  background: #9aa1ad1a; }
.dgp-good { border-color: #0a9270; background: #0a92701a; }
.dgp-bad { border-color: #d9580d; background: #d9580d1a; }

/* Slides. lab-settings.json styles whatever is not a card. */
body:not([data-jp-deck-mode]) .dgp-on-slides, .jp-Deck .dgp-off-slides,
.jp-Deck .dgp-experiment > :is(.dgp-prompt, .dgp-option),
.jp-Deck .dgp-card:not(.dgp-experiment) > .dgp-evidence { display: none; }
.jp-Deck .dgp-card { border: 0; padding: 0; margin: 0; max-width: none; overflow: visible;
  --jp-content-font-size1: 21px; --jp-widgets-font-size: 18px; --jp-ui-font-size1: 18px;
  --jp-widgets-inline-height: 32px; }
.jp-Deck .dgp-card :is(.widget-html-content, .widget-htmlmath-content) { line-height: 1.35; }
.jp-Deck .dgp-revealed > .dgp-option { --jp-content-font-size1: 18px; }
.jp-Deck .dgp-revealed > .dgp-option p { margin: 0; }
.jp-Deck .dgp-picture { width: min(100%, 150vh); align-self: center; }
.jp-Deck .dgp-picture + .widget-html { --jp-content-font-size1: 19px; }
.jp-Deck .dgp-row .widget-slider { width: 365px; }
.jp-Deck .dgp-row .widget-readout { min-width: 60px; max-width: 90px; }
/* A hidden handle cannot take the focus, and with it the clicker's keys. Its child is the knob. */
.jp-Deck .dgp-card .noUi-handle { visibility: hidden; }
.jp-Deck .dgp-card .noUi-touch-area { visibility: visible; background: #0b6fb8; border-radius: 50%;
  scale: 1.3; }
.jp-Deck .dgp-card table { font-size: 16px; line-height: 1.25; }
.jp-Deck .dgp-row { gap: 2px 14px; }
.jp-Deck .dgp-option + .dgp-row { margin-top: 6px; }
.jp-Deck .dgp-option > .widget-toggle-button { width: 40px; padding: 0; }
</style>"""
