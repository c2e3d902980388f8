package dev.lockstep.benchmarks.workload;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The two inputs of a measurement: a whole history, and its prelude alone, which measures start-up. */
public record Inputs(Input whole, Input prelude) {
    /** Writes the history of the tables under a folder, unless an earlier call finished doing so. */
    public static Inputs prepare(Workload workload, List<Table> tables, Path inputsFolder) throws IOException {
        int rows = workload.rowsPerTransaction();
        String tableNames = tables.stream().map(Table::name).collect(joining("-"));
        Path folder = inputsFolder.resolve(tableNames + "-" + workload.label());
        InputFiles wholeFiles = new InputFiles(folder, tables);
        InputFiles preludeFiles = new InputFiles(folder.resolve("first-transaction"), tables);
        long preludeEvents = workload.preludeEvents(tables);
        // Written last, so an interrupted generation is never taken for a whole one.
        Path eventCount = folder.resolve("event-count");
        if (!Files.exists(eventCount)) {
            DebeziumEncoder encoder = new DebeziumEncoder(rows);
            long written;
            try (InputWriter whole = new InputWriter(wholeFiles, encoder, Long.MAX_VALUE);
                    InputWriter prelude = new InputWriter(preludeFiles, encoder, preludeEvents)) {
                workload.replay(tables, whole.andThen(prelude));
                written = whole.events();
            }
            Files.writeString(eventCount, written + "\n");
        }
        long events = Long.parseLong(Files.readString(eventCount).strip());
        return new Inputs(
                new Input(wholeFiles, events, rows), new Input(preludeFiles, Math.min(events, preludeEvents), rows));
    }

    /** Writes some changes as one input, in place of any that was there. */
    public static Input write(Stream<Change> changes, int rowsPerTransaction, InputFiles files) throws IOException {
        try (InputWriter writer = new InputWriter(files, new DebeziumEncoder(rowsPerTransaction), Long.MAX_VALUE)) {
            changes.forEachOrdered(writer);
            return new Input(files, writer.events(), rowsPerTransaction);
        }
    }
}
