#!/usr/bin/env node
import { join } from "node:path";
import { loadBundle } from "./code-cache";

loadBundle(join(__dirname, "commands.js"));
