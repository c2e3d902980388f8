package dev.lockstep.cli;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.internal.file.Disk;
import dev.lockstep.sql.internal.Flow;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Reads flow files. */
final class Flows {
    static final String REPLACE = "Rebuild a view whose SQL has changed, which is otherwise refused.";

    private Flows() {}

    static Flow read(Path file) {
        return parse(text(file), file);
    }

    static Flow parse(String text, Path file) {
        Flow flow = Flow.parse(text, file.toString());
        if (flow.views().isEmpty()) {
            throw ErrorCode.SQL_INVALID
                    .error("the flow has no CREATE MATERIALIZED VIEW")
                    .with(Fact.FILE, file);
        }
        return flow;
    }

    static String text(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException e) {
            String reason = e instanceof CharacterCodingException ? "it is not UTF-8 text" : Disk.reason(e);
            throw ErrorCode.FILE_UNREADABLE
                    .error("cannot read the flow: " + reason, e)
                    .with(Fact.FILE, file);
        }
    }
}
