// Blocks of the same size, modulus and density, on a shaken floor, in Jounce and in Rapier. Each
// has as many cells in one as particles in the other. Metres, kilograms and seconds; y is up.
const rapier = {
  2: require("@dimforge/rapier2d-compat"),
  3: require("@dimforge/rapier3d-simd-compat"),
};
const {readFileSync} = require("node:fs");
const {WASI} = require("node:wasi");

const timeStep = 1 / 60;
const gravity = 9.81;
const friction = 0.6;
const density = 100;
const width = 2;
const untimedSteps = 60;
const steps = 60;

// `count` blocks stand on each other.
const scenes = [
  {name: "block32_soft", dimensions: 2, side: 32, count: 1, modulus: 2e4},
  {name: "block32_firm", dimensions: 2, side: 32, count: 1, modulus: 2e5},
  {name: "stack16", dimensions: 2, side: 16, count: 3, modulus: 2e5},
  {name: "cube10_soft", dimensions: 3, side: 10, count: 1, modulus: 2e4},
  {name: "cube10_firm", dimensions: 3, side: 10, count: 1, modulus: 2e5},
  {name: "cube10_hard", dimensions: 3, side: 10, count: 1, modulus: 2e7},
];

// A swing of 3 cm each way, twice a second.
const floorVelocity = (step) =>
    0.03 * 4 * Math.PI * Math.sin(4 * Math.PI * timeStep * (step + 0.5));

async function loadJounce() {
  const system = new WASI({version: "preview1"});
  const code = readFileSync(`${__dirname}/jounce.wasm`);
  const {instance} = await WebAssembly.instantiate(code, system.getImportObject());
  system.initialize(instance);
  return instance.exports;
}

// An engine has step(floorVelocity), and heights(), those of the lowest block's points.

function inJounce(module, {dimensions, side, count, modulus}) {
  const spacing = width / side;
  module.start_scene(dimensions, side, spacing, friction);
  for (let i = 0; i < count; ++i)
    module.add_block(0.55 * spacing + i * (width + 0.1 * spacing), modulus, density, friction);
  return {
    step(velocity) {
      if (!module.step(timeStep, velocity)) throw new Error("Jounce's step failed");
    },
    heights: () => Array.from({length: side ** dimensions}, (_, i) => module.height_of(0, i)),
  };
}

function inRapier({dimensions, side, count, modulus}, solver, morePasses) {
  const R = rapier[dimensions];
  const world = new R.World({x: 0, y: -gravity, z: 0});
  world.timestep = timeStep;
  const floor = world.createRigidBody(
      R.RigidBodyDesc.kinematicVelocityBased().setTranslation(0, -1, 0));
  world.createCollider(R.ColliderDesc.cuboid(100, 1, 100).setFriction(friction), floor);

  const material = new R.SoftBodyMaterial();
  material.youngModulus = modulus;
  material.poissonRatio = 0;  // As a lattice of pins has.
  const radius = 0.02;
  const surface = R.ColliderDesc.ball(radius).setFriction(friction);
  const half = {x: width / 2, y: width / 2, z: width / 2};
  const bodies = Array.from({length: count}, (_, i) => {
    const centre = {x: 0, y: (i + 0.5) * (width + 2 * radius), z: 0};
    const block = dimensions === 2 ? R.SoftBodyDesc.grid(centre, half, side, side)
                                   : R.SoftBodyDesc.cuboid(centre, half, side, side, side);
    return world.createSoftBody(block.setMaterial(material)
                                    .setCellModel(R.SoftBodyCellModel.Corotational)
                                    .setSolver(R.SoftBodySolver[solver])
                                    .setAdditionalPgsIterations(morePasses)
                                    .setMass(density * width ** dimensions)
                                    .setParticleRadius(radius)
                                    .setSurfaceCollider(surface)
                                    .setCanSleep(false));
  });
  return {
    step(velocity) {
      floor.setLinvel({x: velocity, y: 0, z: 0}, true);
      world.step();
    },
    heights: () => bodies[0].particlePositions().filter((_, i) => i % dimensions === 1),
  };
}

// Processor time a step, and the mean share lost of the lowest block's height.
function measure(engine) {
  const made = engine.heights();
  const [bottom, top] = [Math.min(...made), Math.max(...made)];
  const layer = (heights, y) => {
    const within = heights.filter((_, i) => Math.abs(made[i] - y) < 1e-3);
    return within.reduce((a, b) => a + b) / within.length;
  };
  for (let i = 0; i < untimedSteps; ++i) engine.step(floorVelocity(i));
  let microseconds = 0;
  let sag = 0;
  for (let i = untimedSteps; i < untimedSteps + steps; ++i) {
    const start = process.cpuUsage();
    engine.step(floorVelocity(i));
    const {user, system} = process.cpuUsage(start);
    microseconds += user + system;
    const now = engine.heights();
    sag += 1 - (layer(now, top) - layer(now, bottom)) / (top - bottom);
  }
  return {ms: microseconds / 1000 / steps, sag: sag / steps};
}

async function main() {
  const [jounce] = await Promise.all([loadJounce(), rapier[2].init(), rapier[3].init()]);
  const engines = {
    "Jounce": (scene) => inJounce(jounce, scene),
    "Rapier": (scene) => inRapier(scene, "Constraints", 3),
    "Rapier, one pass": (scene) => inRapier(scene, "Constraints", 0),
    "Rapier, FEM": (scene) => inRapier(scene, "Fem", 0),
  };
  for (const scene of scenes.filter(({name}) => name.includes(process.argv[2] ?? ""))) {
    // Hooke's law, under half of its own weight and all of the others'.
    const exact = density * gravity * width * (scene.count - 0.5) / scene.modulus;
    console.log(`${scene.name}: should sag ${(100 * exact).toPrecision(3)}%`);
    for (const [name, make] of Object.entries(engines)) {
      const {ms, sag} = measure(make(scene));
      console.log(`  ${name.padEnd(18)}${ms.toFixed(2).padStart(8)} ms a step, ` +
                  `sag ${(100 * sag).toPrecision(3)}%`);
    }
  }
}

main();
