package dev.lockstep.benchmarks.workload;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The two inputs of a measurement: a whole changelog, and its first transaction alone, which prices start-up. */
public record Inputs(Input whole, Input firstTransaction) {

    /** Writes the changelog of the tables under a folder, unless an earlier call finished doing so. */
    public static Inputs prepare(Changelog changelog, List<Table> tables, Path inputsFolder) throws IOException {
        int rows = changelog.rowsPerTransaction();
        String tableNames = tables.stream().map(Table::name).collect(joining("-"));
        Path folder = inputsFolder.resolve(
                tableNames + "-sf" + changelog.scaleFactor() + "-seed" + changelog.seed() + "-rows" + rows);
        InputFiles wholeFiles = new InputFiles(folder, tables);
        InputFiles firstFiles = new InputFiles(folder.resolve("first-transaction"), tables);
        // Written last, so an interrupted generation is never taken for a whole one.
        Path eventCount = folder.resolve("event-count");
        if (!Files.exists(eventCount)) {
            Files.writeString(eventCount, write(changelog, wholeFiles, firstFiles) + "\n");
        }
        long events = Long.parseLong(Files.readString(eventCount).strip());
        return new Inputs(new Input(wholeFiles, events, rows), new Input(firstFiles, Math.min(events, rows), rows));
    }

    private static long write(Changelog changelog, InputFiles wholeFiles, InputFiles firstFiles) throws IOException {
        DebeziumEncoder encoder = new DebeziumEncoder(changelog.rowsPerTransaction());
        try (InputWriter whole = new InputWriter(wholeFiles, encoder, Long.MAX_VALUE);
                InputWriter first = new InputWriter(firstFiles, encoder, changelog.rowsPerTransaction())) {
            changelog.replay(wholeFiles.tables(), whole.andThen(first));
            return whole.events();
        }
    }
}
