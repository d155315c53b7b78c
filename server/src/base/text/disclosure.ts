/**
 * How much of the data a result's message may quote. With `authored`, dqrule quotes no cell, but a script's own words
 * stand as its author wrote them. With `none` those are left out too, unless they cannot hold a cell.
 */
export type Disclosure = "cells" | "authored" | "none";
