package dev.lockstep.core.internal.simulation;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.core.internal.Engine;
import dev.lockstep.core.internal.ManualClock;
import dev.lockstep.core.internal.audit.Audit;
import dev.lockstep.core.internal.audit.Backup;
import dev.lockstep.core.internal.catalog.Limits;
import dev.lockstep.core.internal.catalog.StoredView;
import dev.lockstep.core.internal.hooks.Interceptors;
import dev.lockstep.core.internal.simulation.disk.Crash;
import dev.lockstep.core.internal.simulation.disk.SimulatedDisk;
import dev.lockstep.core.internal.store.Settings;
import dev.lockstep.core.internal.store.StoreFolder;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.file.Disk;
import dev.lockstep.plan.internal.function.FunctionRegistry;
import dev.lockstep.revisions.internal.RevisionStore;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.function.Predicate;

/**
 * The real engine on a simulated disk and clock, all on one thread and all from one seed. A source, an operator, the
 * background jobs and a reader take turns at random, while the process is killed, the power fails and the disk fills.
 */
final class Simulation {
    private static final int MAX_TURNS = 20_000;

    /** What a run went through. */
    record Outcome(long crashes, long fullDisks, long revisions, long repairs, long mutations) {
        Outcome plus(Outcome other) {
            return new Outcome(
                    crashes + other.crashes,
                    fullDisks + other.fullDisks,
                    revisions + other.revisions,
                    repairs + other.repairs,
                    mutations + other.mutations);
        }
    }

    private final Random random;
    private final SimulatedDisk disk;
    private final Path folder;
    private final ManualClock clock = new ManualClock();
    private final Deque<Runnable> background = new ArrayDeque<>();
    private final Settings settings;
    private final Limits limits;
    private final Feed feed;
    private final Operator operator;
    private final Witness witness;
    private Engine engine;
    private Path frozen;
    private boolean afterPowerCut;
    private long crashes;
    private long fullDisks;

    Simulation(long seed, Predicate<Path> syncsRemoved) {
        random = new Random(new SplittableRandom(seed).nextLong());
        disk = new SimulatedDisk(new Random(random.nextLong()));
        disk.ignoreSyncs(syncsRemoved);
        folder = disk.getPath("/data/store");
        settings = new Settings(
                4_000L << random.nextInt(9),
                1 + random.nextInt(12),
                clock,
                () -> new UUID(random.nextLong(), random.nextLong()),
                background::add,
                background::add,
                notice -> {},
                Interceptors.NONE,
                FunctionRegistry.NONE);
        limits = new Limits(
                Duration.ofSeconds(8L << random.nextInt(10)),
                1_000L << random.nextInt(8),
                Long.MAX_VALUE,
                random.nextInt(4) == 0 ? 1_500 : 1 << 30);
        History history = new History(random);
        feed = new Feed(history, random);
        operator = new Operator(random, feed.access());
        witness = new Witness(folder, history, withoutFaults(history));
    }

    /** Every view, in both forms, from the start and undisturbed. */
    private static Map<List<Object>, List<Object>> withoutFaults(History history) {
        Map<List<Object>, List<Object>> deltas = new HashMap<>();
        for (boolean otherForm : List.of(false, true)) {
            Path folder = new SimulatedDisk(new Random(0)).getPath("/store");
            try (Engine engine =
                    Engine.openOrCreate(folder, Settings.inline(1 << 24, new ManualClock(), notice -> {}))) {
                String views = Definitions.NAMES.stream()
                        .limit(otherForm ? 3 : 8)
                        .map(name -> Definitions.sql(name, otherForm))
                        .collect(joining());
                Feed feed = new Feed(history);
                engine.lifecycle().run(Operator.flow(views), feed.access(), false);
                while (!feed.isDone(engine.sourceContext())) {
                    feed.step(engine.sourceContext(), () -> {});
                }
                engine.settle();
                new Witness(folder, history, deltas).requireComplete(false);
            }
        }
        return deltas;
    }

    Outcome run() {
        disk.onMutation(() -> {
            if (random.nextInt(60) == 0) {
                witness.look(random.nextInt(10) == 0, afterPowerCut);
            }
        });
        for (int turn = 0; engine == null || !feed.isDone(engine.sourceContext()); turn++) {
            assertThat(turn).as("turns without reaching the end").isLessThan(MAX_TURNS);
            survive(engine == null ? this::start : this::takeTurn);
        }
        finish();
        return new Outcome(crashes, fullDisks, witness.revisionsSeen(), witness.repairsSeen(), disk.mutations());
    }

    private void start() {
        if (random.nextInt(3) == 0) {
            disk.crashAfter(1 + random.nextInt(60));
        }
        open();
    }

    private void open() {
        engine = Engine.openOrCreate(folder, settings);
        operator.requirePromisesKept(new RevisionStore(folder));
        operator.run(
                engine.lifecycle(),
                engine.sourceContext().store().position().isEmpty()
                        && new StoreFolder(folder)
                                .catalog().current().tables().stream()
                                        .allMatch(table -> table.layout().version() == 0));
        engine.lifecycle().limit(limits);
        feed.connect(engine.sourceContext());
    }

    private void takeTurn() {
        int turn = random.nextInt(1000);
        if (turn < 560) {
            feed.step(engine.sourceContext(), this::maybeCommand);
        } else if (turn < 640) {
            feed.acknowledge(engine.sourceContext());
        } else if (turn < 800) {
            engine.work();
        } else if (turn < 815) {
            settle();
        } else if (turn < 860) {
            Optional.ofNullable(background.poll()).ifPresent(Runnable::run);
        } else if (turn < 910) {
            clock.advance(Duration.ofSeconds(random.nextInt(40)));
        } else if (turn < 965) {
            operator.command(engine.lifecycle());
            witness.requireHoldersReadHolders();
        } else if (turn < 970) {
            feed.connect(engine.sourceContext());
        } else if (turn < 976) {
            freezeOrAudit();
        } else if (turn < 992) {
            disk.crashAfter(1 + random.nextInt(random.nextBoolean() ? 8 : 120));
        } else if (turn < 996) {
            disk.fill(random.nextInt(random.nextBoolean() ? 300 : 40_000));
        } else {
            stop();
        }
    }

    private void maybeCommand() {
        if (random.nextInt(4) == 0) {
            operator.command(engine.lifecycle());
            engine.work();
        }
    }

    private void settle() {
        engine.settle();
        afterPowerCut = false;
    }

    /** A frozen copy is examined some turns after it is made, since the engine must not change it meanwhile. */
    private void freezeOrAudit() {
        if (frozen == null) {
            frozen = engine.freeze();
        } else {
            audit(frozen, new StoreFolder(frozen).scratch());
            Disk.delete(frozen);
            frozen = null;
        }
    }

    private void audit(Path store, Path work) {
        try (Audit audit = new Audit(store, work, Settings.inline(1 << 20, clock, notice -> {}), finding -> {})) {
            List<StoredView> views = audit.views(Optional.empty());
            audit.checkFiles(views);
            views.forEach(audit::recompute);
            assertThat(audit.faults()).extracting(LockstepException::report).isEmpty();
        }
    }

    private void stop() {
        Engine stopping = engine;
        engine = null;
        frozen = null;
        try {
            if (stopping != null) {
                stopping.close();
            }
        } finally {
            background.clear();
        }
    }

    /** Takes an action, and deals with the fault that ends the process, if one does. */
    private void survive(Runnable action) {
        boolean isFull = endsInFullDisk(action);
        if (isFull || disk.hasCrashed()) {
            endsInFullDisk(this::stop);
            fullDisks += isFull ? 1 : 0;
            crashes += disk.hasCrashed() ? 1 : 0;
            if (random.nextBoolean()) {
                disk.powerCut();
                afterPowerCut = true;
            } else {
                disk.kill();
            }
            if (random.nextInt(4) > 0) {
                disk.makeRoom();
            }
            witness.look(false, afterPowerCut);
        }
    }

    private boolean endsInFullDisk(Runnable action) {
        try {
            action.run();
            return false;
        } catch (Crash e) {
            return false;
        } catch (LockstepException e) {
            if (e.code() != ErrorCode.DISK_FULL) {
                throw new AssertionError("the engine stopped with " + e.report(), e);
            }
            return true;
        }
    }

    /** With the faults over, everything must come right, in the store and in a backup of it. */
    private void finish() {
        endsInFullDisk(this::stop);
        disk.kill();
        disk.makeRoom();
        open();
        while (!feed.isDone(engine.sourceContext())) {
            feed.step(engine.sourceContext(), () -> {});
        }
        // A successor can inherit a pause as it takes its name.
        for (int round = 0; round < 2; round++) {
            Definitions.NAMES.forEach(
                    view -> Operator.refusable(() -> engine.lifecycle().resume(view)));
            settle();
        }
        stop();
        assertThat(disk.openChannels()).as("files left open").isZero();

        disk.powerCut();
        witness.requireComplete(limits.maxLagBytes() < 1 << 30);
        Backup.write(folder, disk.getPath("/backup"));
        disk.powerCut();
        audit(disk.getPath("/backup"), disk.getPath("/work"));
    }
}
