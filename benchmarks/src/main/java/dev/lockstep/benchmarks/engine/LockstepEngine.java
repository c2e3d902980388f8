package dev.lockstep.benchmarks.engine;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lockstep.benchmarks.workload.Input;
import dev.lockstep.benchmarks.workload.Query;
import dev.lockstep.benchmarks.workload.Table;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Lockstep as a user runs it: its command line, default settings and a new store. Only {@code run} is measured. */
public record LockstepEngine(String executable, Meter meter) implements Engine {
    private static final ObjectMapper JSON = new ObjectMapper();

    @Override
    public String name() {
        return "lockstep";
    }

    @Override
    public boolean isPeer() {
        return false;
    }

    @Override
    public Run run(Query query, Input input, Path folder) throws IOException {
        String flow = Files.writeString(folder.resolve("flow.sql"), flow(query)).toString();
        String source = input.files().allTables().toString();
        Usage usage = meter.measure(command(folder, "run", flow, "--source", source, "--until-idle"), folder);

        Path status = ChildProcess.run(command(folder, "status", "--format", "json"), folder, "status");
        requireRevision(status, query.name(), input.transactions());
        Path result = ChildProcess.run(command(folder, "show", query.name(), "--format", "json"), folder, "show");
        return new Run(usage, result);
    }

    private static String flow(Query query) {
        StringBuilder flow = new StringBuilder();
        for (Table table : query.tables()) {
            flow.append("CREATE TABLE %s (\n%s\n);\n\n".formatted(table.name(), table.definition()));
        }
        return flow + "CREATE MATERIALIZED VIEW %s AS\n%s;\n".formatted(query.name(), query.sql());
    }

    private List<String> command(Path folder, String... arguments) {
        String store = folder.resolve("store").toString();
        return Stream.of(List.of(executable), List.of(arguments), List.of("--store", store))
                .flatMap(List::stream)
                .toList();
    }

    /** A figure counts only if every transaction got a revision of its own. */
    private static void requireRevision(Path status, String view, long transactions) throws IOException {
        for (String line : Files.readAllLines(status)) {
            JsonNode entry = JSON.readTree(line);
            if (entry.path("view").asText().equals(view)) {
                if (entry.path("revision").asLong(-1) != transactions
                        || entry.path("state").asText().equals("failed")) {
                    throw new IOException("Lockstep should have brought %s to revision %d, but reports %s"
                            .formatted(view, transactions, line));
                }
                return;
            }
        }
        throw new IOException("Lockstep reports no view " + view + " in " + status);
    }
}
