package com.example.journal;

import static java.nio.file.StandardOpenOption.APPEND;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.lockstep.core.Attachment;
import dev.lockstep.core.FlowEngine;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.kit.source.RowEdit;
import dev.lockstep.kit.source.SourceFixture;
import dev.lockstep.kit.source.SourceKit;
import dev.lockstep.spi.source.SourceConnector;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

class JournalSourceTest {
    private static final String FLOW = """
            CREATE TABLE orders (id int PRIMARY KEY, region text, total numeric);
            CREATE MATERIALIZED VIEW revenue AS SELECT region, sum(total) AS total FROM orders GROUP BY region""";

    @TempDir
    Path folder;

    @TestFactory
    Stream<DynamicTest> keepsTheContract() {
        return SourceKit.checks(() -> new JournalFixture(Files.createTempFile(folder, "kit", ".journal")));
    }

    @Test
    void feedsAnEngineAndGoesOnAfterARestart() throws Exception {
        Path file = Files.writeString(folder.resolve("orders.journal"), "insert,orders,1,north,9.99\ncommit,first\n");
        assertEquals(new BigDecimal("9.99"), northAfter("first", file));

        Files.writeString(file, "insert,orders,2,north,0.01\r\ncommit,second\r\n", APPEND);
        assertEquals(new BigDecimal("10.00"), northAfter("second", file));
    }

    private Object northAfter(String transaction, Path file) throws InterruptedException {
        try (FlowEngine engine = FlowEngine.at(folder.resolve("store")).open()) {
            engine.activate(FLOW);
            engine.attach(connectorFor(file));
            assertTrue(engine.awaitVisible("revenue", FlowEngine.DEFAULT_SOURCE, transaction, Duration.ofSeconds(30)));
            return engine.lookup("revenue", "north").orElseThrow().get("total");
        }
    }

    @Test
    void aChangeThatContradictsItsTableIsNamed() throws IOException {
        Path file = Files.writeString(folder.resolve("orders.journal"), "delete,orders,7\ncommit,mistake\n");
        try (FlowEngine engine = FlowEngine.inMemory().open()) {
            engine.activate(FLOW);
            Attachment source = engine.attach(connectorFor(file));

            LockstepException error = (LockstepException) assertThrows(
                            ExecutionException.class,
                            () -> source.ended().toCompletableFuture().get(30, TimeUnit.SECONDS))
                    .getCause();

            assertEquals(ErrorCode.ROW_NOT_FOUND, error.code());
            assertEquals("(id)=(7)", error.facts().get(Fact.KEY));
            assertEquals("mistake", error.facts().get(Fact.TRANSACTION));
            assertEquals(file.toString(), error.facts().get(Fact.FILE));
        }
    }

    /** Goes through the URL, and so through the provider's file. */
    private static SourceConnector connectorFor(Path file) {
        return SourceConnector.of("journal://" + file.toUri().getRawPath());
    }

    private record JournalFixture(Path file) implements SourceFixture {
        @Override
        public SourceConnector connector() {
            return connectorFor(file);
        }

        @Override
        public void commit(int number, List<RowEdit> edits) throws IOException {
            Files.writeString(file, text(number, edits), APPEND);
        }

        /** The cut falls in the middle of a line. */
        @Override
        public void commitSlowly(int number, List<RowEdit> edits, Runnable halfway) throws IOException {
            String text = text(number, edits);
            Files.writeString(file, text.substring(0, text.length() - 2), APPEND);
            halfway.run();
            Files.writeString(file, text.substring(text.length() - 2), APPEND);
        }

        private static String text(int number, List<RowEdit> edits) {
            StringBuilder text = new StringBuilder();
            for (RowEdit edit : edits) {
                String verb = edit.before() == null ? "insert" : edit.after() == null ? "delete" : "update";
                text.append(verb + "," + edit.table() + "," + edit.id());
                text.append(edit.after() == null ? "\n" : "," + edit.after() + "\n");
            }
            return text + "commit,t" + number + "\n";
        }
    }
}
