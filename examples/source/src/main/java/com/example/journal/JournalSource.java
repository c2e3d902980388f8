package com.example.journal;

import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.spi.source.ChangeBatch;
import dev.lockstep.spi.source.ChangeWriter;
import dev.lockstep.spi.source.Source;
import dev.lockstep.spi.source.SourceContext;
import dev.lockstep.spi.source.SourceTable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;

/** Follows a {@link JournalFile}. Its position is the offset of the byte after a commit's line. */
final class JournalSource implements Source {
    private final Path file;
    private volatile boolean stopped;

    JournalSource(Path file) {
        this.file = file;
    }

    @Override
    public void run(SourceContext context, boolean untilIdle) throws IOException, InterruptedException {
        ChangeWriter writer = context.writer();
        while (!stopped) {
            long position = context.store().position().map(Long::parseLong).orElse(0L);
            List<SourceTable> wanted = context.store().wanted();
            if (!wanted.isEmpty()) {
                // A table's rows at the store's position are what the journal has done to it up to there.
                writer.beginSnapshot(wanted);
                try (JournalFile journal = new JournalFile(file, 0, position)) {
                    copy(journal, wanted, writer, false);
                }
                writer.commitSnapshot(Instant.now(), Long.toString(position));
            }
            try (JournalFile journal = new JournalFile(file, position, Long.MAX_VALUE)) {
                copy(journal, context.store().followed(), writer, true);
            }
            writer.discard(); // The file may end within a transaction, which the next round reads again.
            writer.flush();
            context.monitor().up();
            if (untilIdle && context.store().wanted().isEmpty()) {
                return;
            }
            Thread.sleep(50);
        }
    }

    /** A snapshot is one version, so it takes no commits, and must not be cut short by a stop. */
    private void copy(JournalFile journal, List<SourceTable> tables, ChangeWriter writer, boolean commits)
            throws IOException {
        ChangeBatch batch = writer.newBatch();
        try {
            for (JournalFile.Entry entry; !(commits && stopped) && (entry = journal.next()) != null; ) {
                if (!entry.isCommit()) {
                    entry.addTo(batch, tables);
                } else if (commits) {
                    batch.commit(entry.name(), null, Long.toString(journal.offset()));
                }
                if (batch.isFull()) {
                    writer.write(batch);
                }
            }
            writer.write(batch);
        } catch (LockstepException e) {
            throw e.with(Fact.FILE, file);
        }
    }

    @Override
    public void stop() {
        stopped = true;
    }
}
