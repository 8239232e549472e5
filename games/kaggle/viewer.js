// Stands before Kaggle's own viewer, and turns the arena's frames back into the episode that it draws.
(() => {
  // A sandboxed frame has no storage, and asking for it would throw.
  const storage = { getItem: () => null, setItem() {}, removeItem() {} };
  for (const name of ["localStorage", "sessionStorage"]) Object.defineProperty(window, name, { value: storage });

  function stepsOf(frames) {
    const steps = [];
    for (const frame of frames) {
      const states = [];
      frame.seats.forEach(({ kept, borrowed, ...state }, seat) => {
        for (const key of kept) state.observation[key] = steps.at(-1)[seat].observation[key];
        for (const key of borrowed) state.observation[key] = states[0].observation[key];
        states.push(state);
      });
      steps.push(states);
    }
    return steps;
  }

  let step = 0;
  addEventListener("message", ({ source, data }) => {
    if (source !== parent) return;
    step = data.step;
    if (!data.frames) return;
    const environment = { ...data.frames.at(-1).episode, steps: stepsOf(data.frames) };
    environment.info = { ...environment.info, TeamNames: data.names, Agents: data.names.map((Name) => ({ Name })) };
    const agents = data.names.map((name, index) => ({ name, index }));
    postMessage({ environment, agents, step, parentHandlesUi: true }, "*");
    // Its player begins to listen only once it has drawn the episode.
    for (const delay of [100, 500, 2000]) setTimeout(() => postMessage({ step, parentHandlesUi: true }, "*"), delay);
  });
})();
