package dev.lockstep.kit.sink;

import dev.lockstep.spi.sink.Sink;
import dev.lockstep.spi.sink.SinkConnector;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;

/**
 * JUnit tests of the rules that {@link Sink} states. Each gives a sink real revisions, crashes or fences it, and compares
 * what a reader of the destination sees with what was committed.
 *
 * <pre>{@code
 * @TestFactory
 * Stream<DynamicTest> deliversExactlyOnce() {
 *     return SinkKit.of(() -> new ScratchDatabase(folder)).checks();
 * }
 * }</pre>
 *
 * <p>The kit crashes a sink between its calls. It cannot crash one inside {@link Sink#commit}, so it does not find a commit
 * that writes the rows and the position in two steps.
 */
public final class SinkKit {
    private static final Duration DEFAULT_PATIENCE = Duration.ofSeconds(30);

    /** An empty destination, which one check uses. If it is also {@link AutoCloseable}, it is closed after that. */
    public interface Destination {
        /** A new connector to it, which shares no memory with earlier ones, as after a restart of the process. */
        SinkConnector connector();

        /**
         * Reads one column of a view as the destination's own users would, not through the sink. The kit's views have
         * integer, bigint and text columns with no nulls, and plain lower-case names.
         *
         * @return the value of each committed row as text, in any order, or none if the view is not there
         */
        List<String> read(String view, String column) throws Exception;
    }

    private final Callable<? extends Destination> destinations;
    private final Duration patience;

    private SinkKit(Callable<? extends Destination> destinations, Duration patience) {
        this.destinations = destinations;
        this.patience = patience;
    }

    /** A kit that calls {@code destinations} for a new, empty destination in each check. */
    public static SinkKit of(Callable<? extends Destination> destinations) {
        return new SinkKit(destinations, DEFAULT_PATIENCE);
    }

    /** Sets how long a commit may take to become visible to readers, which is 30 seconds unless it is set. */
    public SinkKit withPatience(Duration wait) {
        return new SinkKit(destinations, wait);
    }

    /** One test for each rule. A test that fails says which rule the sink has broken, and what was found. */
    public Stream<DynamicTest> checks() {
        return Stream.of(SinkCheck.values()).map(check -> DynamicTest.dynamicTest(check.rule(), () -> run(check)));
    }

    private void run(SinkCheck check) throws Exception {
        Destination destination = destinations.call();
        try (AutoCloseable unused = destination instanceof AutoCloseable owned ? owned : null;
                SinkTrial trial = new SinkTrial(destination, patience)) {
            check.run(trial);
        }
    }
}
