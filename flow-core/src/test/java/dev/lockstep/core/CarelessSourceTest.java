package dev.lockstep.core;

import static dev.lockstep.core.FlowEngineTest.ORDERS;
import static dev.lockstep.core.FlowEngineTest.REVENUE;
import static dev.lockstep.core.FlowEngineTest.errorOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.spi.source.ChangeBatch;
import dev.lockstep.spi.source.Source;
import dev.lockstep.spi.source.SourceConnector;
import dev.lockstep.spi.source.SourceContext;
import dev.lockstep.spi.source.SourceTable;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A source that breaks the contract, or just breaks, must get the blame and must leave nothing wrong in the store. */
class CarelessSourceTest {
    @TempDir
    Path folder;

    @Test
    void aCommitBeforeTheFirstSnapshotIsRefusedAndMovesNoPosition() {
        LockstepException error = failureOf(context -> commitOrder(context, 1));

        assertThat(error.code()).isEqualTo(ErrorCode.SOURCE_FAILED);
        assertThat(error.plainMessage()).contains("the snapshot must be committed first");
        runUntilIdle(context -> assertThat(context.store().position()).isEmpty());
    }

    @Test
    void anUncheckedExceptionIsTheSourcesFaultAndKeepsItsCommits() {
        RuntimeException fault = new NumberFormatException("not an offset");
        LockstepException error = failureOf(context -> {
            takeEmptySnapshot(context);
            commitOrder(context, 1);
            throw fault;
        });

        assertThat(error.code()).isEqualTo(ErrorCode.SOURCE_FAILED);
        assertThat(error).hasCause(fault);
        runUntilIdle(context -> assertThat(context.store().position()).contains("1"));
    }

    @Test
    void theHalfTransactionOfASourceThatDiesOfAnErrorDoesNotJoinTheNextSourcesCommit() {
        for (Error fault : List.of(new NoClassDefFoundError("a driver"), new AssertionError("its own"))) {
            try (FlowEngine engine = FlowEngine.inMemory().notices(notice -> {}).open()) {
                engine.activate(ORDERS + REVENUE);
                Attachment broken = engine.attach(connector(context -> {
                    takeEmptySnapshot(context);
                    context.writer().write(batchOfOrder(context, 1));
                    throw fault;
                }));
                assertThat(broken.ended().toCompletableFuture()).failsWithin(FlowEngineTest.PATIENCE);

                Attachment next = engine.attach(connector(context -> commitOrder(context, 2)));
                assertThat(next.ended().toCompletableFuture()).succeedsWithin(FlowEngineTest.PATIENCE);

                assertThat(engine.lookupPrefix("revenue"))
                        .extracting(row -> row.get("region"))
                        .containsExactly("region 2");
            }
        }
    }

    private LockstepException failureOf(Consumer<SourceContext> script) {
        return errorOf(() -> runUntilIdle(script));
    }

    private void runUntilIdle(Consumer<SourceContext> script) {
        try (FlowEngine engine = FlowEngine.at(folder.resolve("store"))
                .notices(notice -> {})
                .follow(connector(script), FlowDefinition.of(ORDERS + REVENUE))
                .build()) {
            engine.runUntilIdle();
        }
    }

    private static void takeEmptySnapshot(SourceContext context) {
        context.writer().beginSnapshot(context.store().wanted());
        context.writer().commitSnapshot(Instant.EPOCH, "0");
    }

    private static void commitOrder(SourceContext context, int id) {
        context.writer().write(batchOfOrder(context, id).commit("t" + id, null, Integer.toString(id)));
    }

    private static ChangeBatch batchOfOrder(SourceContext context, int id) {
        List<SourceTable> followed = context.store().followed();
        SourceTable orders = (followed.isEmpty() ? context.store().wanted() : followed).get(0);
        return context.writer().newBatch().insert(orders, id, "region " + id, 1);
    }

    private static SourceConnector connector(Consumer<SourceContext> script) {
        return unused -> new Source() {
            @Override
            public void run(SourceContext context, boolean untilIdle) {
                script.accept(context);
            }

            @Override
            public void stop() {}
        };
    }
}
