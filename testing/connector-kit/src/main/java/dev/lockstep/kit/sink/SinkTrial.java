package dev.lockstep.kit.sink;

import dev.lockstep.format.Position;
import dev.lockstep.kit.sink.SampleViews.State;
import dev.lockstep.spi.sink.Sink;
import dev.lockstep.spi.sink.SinkContext;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/** What one check works with: the sample views, a destination, and the connections that it has opened to that. */
final class SinkTrial implements AutoCloseable {
    private static final Duration PAUSE_BETWEEN_READS = Duration.ofMillis(20);

    private final SampleViews views = new SampleViews();
    private final SinkKit.Destination destination;
    private final Duration patience;
    private final UUID store = UUID.randomUUID();

    /** The connections that are not closed, each with the actions that it has given for cutting it. */
    private final IdentityHashMap<Sink, List<Runnable>> open = new IdentityHashMap<>();

    SinkTrial(SinkKit.Destination destination, Duration patience) {
        this.destination = destination;
        this.patience = patience;
    }

    SampleViews views() {
        return views;
    }

    /** Connects to the empty destination, and commits the views' first state. */
    Sink load(State first) throws Exception {
        Sink sink = connect(Map.of(), "in an empty destination");
        SampleViews.NAMES.forEach(view -> views.replace(sink, view));
        sink.commit();
        expectRows(first, "after the first commit");
        return sink;
    }

    /** Connects as a restarted engine does, and requires the positions of a state. */
    Sink connect(State expected, String when) {
        Map<String, Position> positions = new HashMap<>();
        expected.views().forEach((view, contents) -> positions.put(view, contents.position()));
        return connect(positions, when);
    }

    /** A view that the map lacks must have no position. */
    Sink connect(Map<String, Position> expected, String when) {
        List<Runnable> aborts = new ArrayList<>();
        Sink sink = destination.connector().open(new SinkContext(store, notice -> {}, aborts::add));
        open.put(sink, aborts);
        for (String view : SampleViews.NAMES) {
            String wanted = describe(Optional.ofNullable(expected.get(view)));
            String found = describe(sink.position(view));
            if (!found.equals(wanted)) {
                throw new AssertionError(
                        "The position of " + view + " " + when + " must be " + wanted + ", but it is " + found + ".");
            }
        }
        return sink;
    }

    /** Leaves out the bookmark, which a sink need not keep. */
    private static String describe(Optional<Position> position) {
        return position.map(at -> "revision " + at.revision() + " of " + at.identity() + " with chain " + at.chain())
                .orElse("absent");
    }

    /** Ends a connection as the death of its process would: it is cut, if the sink has said how, and not closed. */
    void crash(Sink sink) {
        List<Runnable> aborts = open.getOrDefault(sink, List.of());
        if (!aborts.isEmpty()) {
            aborts.get(aborts.size() - 1).run();
        }
    }

    void close(Sink sink) {
        open.remove(sink);
        sink.close();
    }

    /** Waits until a reader of the destination sees exactly the rows of a state. */
    void expectRows(State expected, String when) throws Exception {
        long start = System.nanoTime();
        for (Optional<String> wrong = difference(expected, when);
                wrong.isPresent();
                wrong = difference(expected, when)) {
            if (System.nanoTime() - start >= patience.toNanos()) {
                throw new AssertionError(wrong.get());
            }
            Thread.sleep(PAUSE_BETWEEN_READS.toMillis());
        }
    }

    private Optional<String> difference(State expected, String when) throws Exception {
        for (String view : SampleViews.NAMES) {
            for (Map.Entry<String, List<String>> column :
                    expected.of(view).columns().entrySet()) {
                List<String> found = destination.read(view, column.getKey()).stream()
                        .sorted()
                        .toList();
                if (!found.equals(column.getValue())) {
                    return Optional.of("The rows of " + view + " " + when + " must have " + column.getKey() + " = "
                            + column.getValue() + ", but a reader sees " + found + ".");
                }
            }
        }
        return Optional.empty();
    }

    @Override
    public void close() {
        try (views) {
            for (Sink sink : open.keySet()) {
                try {
                    sink.close();
                } catch (RuntimeException e) {
                    // A connection that was cut or fenced may fail to close, and the check has had its answer.
                }
            }
        }
    }
}
