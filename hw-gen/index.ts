export { type Config, type ConfigInput, configSchema } from './config.ts';
export { type Core, type GenerateOptions, generate } from './generate.ts';
export { PRESETS } from './presets.ts';
export { FAMILIES, type Family } from './tech/technologies.ts';
