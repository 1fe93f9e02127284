using Workerd = import "/workerd/workerd.capnp";

const config :Workerd.Config = (
  services = [(name = "main", worker = (
    compatibilityDate = "2025-01-01",
    modules = [
      (name = "workerd.js", esModule = embed "out/workerd.js"),
      (name = "mlkem.wasm", wasm = embed "out/mlkem.wasm"),
    ],
  ))],
);
