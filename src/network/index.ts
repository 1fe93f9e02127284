/** A client and a relay for Tor's link and circuit protocols, with the hybrid handshake. They give no anonymity. */
export { type Cell, Command, encodeCells } from '../cells/cell.ts';
export { decodeCreate2, decodeCreated2, encodeCreate2, encodeCreated2 } from '../cells/create.ts';
export { Defragmenter, fragment } from '../cells/fragments.ts';
export { PACKED } from '../cells/packed-layout.ts';
export { RelayCommand } from '../cells/relay-message.ts';
export { ProtocolError } from '../cells/wire.ts';
export type { CellEvent, Circuit, HopReport } from './circuit.ts';
export { CircuitError, Client, type ClientOptions } from './client.ts';
export { type Descriptor, readDescriptor, writeDescriptor } from './descriptor.ts';
export { type ExchangeOptions, type HandshakeReport, runHandshake } from './exchange.ts';
export { ECHO } from './exit.ts';
export { loadRelayKeys, type RelayKeys } from './keys.ts';
export { PolicyError, type Secrecy } from './policy.ts';
export { type CircuitReport, type ProbeOptions, runCircuit } from './probe.ts';
export { type Relay, type RelayLoad, type RelayOptions, startRelay } from './relay.ts';
export { DEFAULT_LIMITS, type Limits, type Policy } from './settings.ts';
