package dev.lockstep.benchmarks.workload;

import java.nio.file.Path;
import java.util.List;

/** Where events lie: in one file for all tables, and the same lines again in a file for each table. */
public record InputFiles(Path folder, List<Table> tables) {
    public Path allTables() {
        return folder.resolve("changes.jsonl");
    }

    public Path only(Table table) {
        return tables.size() == 1 ? allTables() : folder.resolve(table.name() + ".jsonl");
    }
}
