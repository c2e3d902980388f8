package dev.lockstep.benchmarks.engine;

import dev.lockstep.benchmarks.engine.Engine.Run;
import dev.lockstep.benchmarks.workload.Input;
import dev.lockstep.benchmarks.workload.Query;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * Lockstep as a user runs it: its command line, default settings and a new store. Only {@code run} is measured.
 *
 * @param moreFlow statements that follow the query's own
 */
public record LockstepEngine(String name, String executable, List<String> jvmOptions, String moreFlow, Meter meter)
        implements Engine {
    public LockstepEngine(String executable, Meter meter) {
        this("lockstep", executable, List.of(), "", meter);
    }

    public LockstepEngine variant(String newName, List<String> newJvmOptions, String newMoreFlow) {
        return new LockstepEngine(newName, executable, newJvmOptions, newMoreFlow, meter);
    }

    @Override
    public boolean isPeer() {
        return false;
    }

    public LockstepStore storeIn(Path folder) {
        return new LockstepStore(executable, jvmOptions, folder);
    }

    @Override
    public Run run(Query query, Input input, Path folder) throws IOException {
        LockstepStore store = storeIn(folder);
        Usage usage = meter.measure(
                store.run(query.flow() + moreFlow, input.files().allTables().toString(), "--until-idle"), folder);
        store.requireRevision(query.name(), input.transactions());
        return new Run(usage, store.call("show", query.name(), "--format", "json"));
    }
}
