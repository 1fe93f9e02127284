/** Version 1.6.0 has types of its own, but crashes Node 20 as it loads. */
declare module 'fs-native-extensions' {
  /** Takes an exclusive lock on an open file, unless another holds it. Closing the file releases it. */
  export function tryLock(fd: number): boolean;
}
