package dev.lockstep.cli;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.lockstep.format.internal.error.Fact;
import dev.lockstep.format.internal.error.LockstepException;
import dev.lockstep.format.internal.output.JsonLines;
import dev.lockstep.revisions.internal.Head;
import dev.lockstep.revisions.internal.PublishedView;
import dev.lockstep.revisions.internal.ViewDescriptor;
import dev.lockstep.revisions.internal.ViewState;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "status",
        header = "Prints each view's state and newest revision.",
        description = {"", "A view is backfilling, running or failed, whether or not an engine is up.", ""})
final class StatusCommand implements Callable<Integer> {
    enum Format {
        TABLE,
        JSON
    }

    private record Status(ViewDescriptor view, ViewState state, Head head, Optional<LockstepException> failure) {
        static Status of(PublishedView view) {
            return new Status(view.descriptor(), view.state(), view.head(), view.failure());
        }

        /** A figure that only a view with a revision has. */
        String figure(long value, String otherwise) {
            return head.exists() ? Long.toString(value) : otherwise;
        }
    }

    private final Console console;

    @Option(names = "--format", paramLabel = "FORMAT", description = "table (default) or json.")
    Format format = Format.TABLE;

    @Mixin
    StoreOption store = new StoreOption();

    StatusCommand(Console console) {
        this.console = console;
    }

    @Override
    public Integer call() throws IOException {
        List<Status> views = store.revisions().views().stream().map(Status::of).toList();
        switch (format) {
            case TABLE -> printTable(views);
            case JSON -> printJson(views);
        }
        return 0;
    }

    private void printTable(List<Status> views) throws IOException {
        TextTable table = new TextTable(
                List.of("view", "state", "revision", "rows"), List.of(false, false, true, true), console.out());
        for (Status status : views) {
            table.add(
                    "",
                    List.of(
                            status.view().name(),
                            status.state().label(),
                            status.figure(status.head().revision(), ""),
                            status.figure(status.head().totals().rows(), "")));
        }
        table.end();
        views.forEach(status -> status.failure().ifPresent(console::error));
    }

    private void printJson(List<Status> views) throws IOException {
        JsonGenerator json = JsonLines.generator(console.out());
        for (Status status : views) {
            json.writeStartObject();
            json.writeStringField("view", status.view().name());
            json.writeStringField("state", status.state().label());
            json.writeFieldName("revision");
            json.writeRawValue(status.figure(status.head().revision(), "null"));
            json.writeFieldName("rows");
            json.writeRawValue(status.figure(status.head().totals().rows(), "null"));
            json.writeStringField("identity", status.view().identity().toString());
            if (status.failure().isPresent()) {
                writeError(json, status.failure().get());
            }
            json.writeEndObject();
            json.writeRaw('\n');
        }
        json.flush();
    }

    private static void writeError(JsonGenerator json, LockstepException error) throws IOException {
        json.writeObjectFieldStart("error");
        json.writeStringField("code", error.code().name());
        json.writeStringField("message", error.getMessage());
        for (Map.Entry<Fact, String> fact : error.facts().entrySet()) {
            json.writeStringField(fact.getKey().label(), fact.getValue());
        }
        json.writeEndObject();
    }
}
