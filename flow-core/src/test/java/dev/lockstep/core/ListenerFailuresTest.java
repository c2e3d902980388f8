package dev.lockstep.core;

import static dev.lockstep.core.FlowEngineTest.PATIENCE;
import static dev.lockstep.core.FlowEngineTest.errorOf;
import static dev.lockstep.core.FlowEngineTest.open;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.junit.jupiter.api.Test;

class ListenerFailuresTest {
    @Test
    void aViewThatIsUnknownOrRetiredIsRefused() {
        try (FlowEngine engine = FlowEngine.inMemory().notices(notice -> {}).open()) {
            assertThat(refusalOf(engine, "revenue").plainMessage()).endsWith("activate it first");
            engine.activate(FlowEngineTest.ORDERS + FlowEngineTest.REVENUE);
            LockstepException misspelt = refusalOf(engine, "revnue");
            assertThat(misspelt.code()).isEqualTo(ErrorCode.VIEW_UNKNOWN);
            assertThat(misspelt.plainMessage()).endsWith("did you mean \"revenue\"?");
            engine.retire("revenue");
            assertThat(refusalOf(engine, "revenue").code()).isEqualTo(ErrorCode.VIEW_RETIRED);
        }
    }

    private static LockstepException refusalOf(FlowEngine engine, String view) {
        return errorOf(() -> engine.listen(view, revision -> {}, delta -> {}));
    }

    @Test
    void anExceptionIsLoggedWithItsStackTraceAndShowsInTheHealthUntilTheViewHasANewListener() {
        RuntimeException own = new IllegalStateException("the cache is full");
        List<LogRecord> logged = new CopyOnWriteArrayList<>();
        Logger logger = Logger.getLogger("dev.lockstep");
        logger.setFilter(entry -> !logged.add(entry));
        try (FlowEngine engine = open(FlowEngine.inMemory())) {
            Attachment listener = engine.listen("revenue", revision -> {}, delta -> {
                throw own;
            });
            engine.manualSource().begin().insert("orders", 1, "north", 1).commit("t1");

            assertThat(listener.ended())
                    .failsWithin(PATIENCE)
                    .withThrowableThat()
                    .havingCause()
                    .isSameAs(own);
            assertThat(logged)
                    .filteredOn(entry -> own.equals(entry.getThrown()))
                    .extracting(LogRecord::getLevel)
                    .containsExactly(Level.SEVERE);
            assertThat(engine.health().failedListeners()).isEqualTo(Map.of("revenue", own.toString()));
            engine.listen("revenue", revision -> {}, delta -> {});
            assertThat(engine.health().failedListeners()).isEmpty();
        } finally {
            logger.setFilter(null);
        }
    }

    @Test
    void aListenerThatInterruptsItselfDoesNotEndQuietly() {
        try (FlowEngine engine = open(FlowEngine.inMemory())) {
            engine.manualSource();
            Attachment listener =
                    engine.listen("revenue", revision -> Thread.currentThread().interrupt(), delta -> {});
            assertThat(listener.ended())
                    .failsWithin(PATIENCE)
                    .withThrowableThat()
                    .havingCause()
                    .isInstanceOfSatisfying(
                            LockstepException.class,
                            error -> assertThat(error.code()).isEqualTo(ErrorCode.INTERRUPTED));
        }
    }
}
