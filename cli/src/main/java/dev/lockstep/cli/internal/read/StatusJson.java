package dev.lockstep.cli.internal.read;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.lockstep.core.status.Health;
import dev.lockstep.core.status.SinkHealth;
import dev.lockstep.core.status.SourceHealth;
import dev.lockstep.core.status.ViewStatus;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.output.JsonLines;
import dev.lockstep.spi.source.SourceMonitor;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** The JSON form of {@code status}: one line for each view. */
final class StatusJson {
    private final JsonGenerator json;

    StatusJson(OutputStream out) throws IOException {
        json = JsonLines.generator(out);
    }

    void write(ViewStatus view, Optional<Health> health) throws IOException {
        json.writeStartObject();
        json.writeStringField("view", view.name());
        writeProgress(view);
        writePins(view);
        writeLocale(view);
        if (view.rebuild().isPresent()) {
            json.writeObjectFieldStart("rebuild");
            writeProgress(view.rebuild().get());
            json.writeEndObject();
        }
        writeFormers(view.formers());
        if (health.isPresent()) {
            writeSources(health.get().sources());
            writeSinks(health.get().sinks());
        }
        json.writeEndObject();
        json.writeRaw('\n');
        json.flush();
    }

    private void writeProgress(ViewStatus view) throws IOException {
        json.writeStringField("state", view.state().label());
        writeHistory(view);
        if (view.repair().isPresent()) {
            json.writeStringField("repair", view.repair().get().cause());
        }
        if (view.failure().isPresent()) {
            writeError(view.failure().get());
        }
    }

    private void writeHistory(ViewStatus view) throws IOException {
        writeFigure("revision", view.revisions().map(ViewStatus.Revisions::newest));
        writeFigure("rows", view.revisions().map(ViewStatus.Revisions::rows));
        writeFigure("oldest", view.revisions().map(ViewStatus.Revisions::oldest));
        json.writeStringField("identity", view.identity().toString());
    }

    private void writeFigure(String name, Optional<Long> value) throws IOException {
        json.writeFieldName(name);
        json.writeRawValue(value.map(String::valueOf).orElse("null"));
    }

    private void writePins(ViewStatus view) throws IOException {
        json.writeObjectFieldStart("pins");
        for (Map.Entry<String, Long> pin : view.pins().entrySet()) {
            json.writeNumberField(pin.getKey(), pin.getValue());
        }
        json.writeEndObject();
    }

    private void writeLocale(ViewStatus view) throws IOException {
        if (view.timeZone().isPresent()) {
            json.writeStringField("time_zone", view.timeZone().get());
        }
        if (!view.collations().isEmpty()) {
            json.writeArrayFieldStart("collations");
            for (String collation : view.collations()) {
                json.writeString(collation);
            }
            json.writeEndArray();
        }
    }

    private void writeFormers(List<ViewStatus> formers) throws IOException {
        if (!formers.isEmpty()) {
            json.writeArrayFieldStart("former");
            for (ViewStatus former : formers) {
                json.writeStartObject();
                writeHistory(former);
                writePins(former);
                json.writeEndObject();
            }
            json.writeEndArray();
        }
    }

    private void writeSources(Map<String, SourceHealth> sources) throws IOException {
        json.writeObjectFieldStart("sources");
        for (Map.Entry<String, SourceHealth> source : sources.entrySet()) {
            SourceHealth reading = source.getValue();
            json.writeObjectFieldStart(source.getKey());
            writeContact(reading.isUp(), reading.lastContact());
            if (reading.backlog().isPresent()) {
                SourceMonitor.Backlog backlog = reading.backlog().get();
                json.writeNumberField("backlog_" + backlog.unit().name().toLowerCase(Locale.ROOT), backlog.amount());
            }
            if (reading.problem().isPresent()) {
                json.writeStringField("problem", reading.problem().get());
            }
            json.writeEndObject();
        }
        json.writeEndObject();
    }

    private void writeSinks(Map<String, SinkHealth> sinks) throws IOException {
        json.writeObjectFieldStart("sinks");
        for (Map.Entry<String, SinkHealth> sink : sinks.entrySet()) {
            SinkHealth reading = sink.getValue();
            json.writeObjectFieldStart(sink.getKey());
            writeContact(reading.isUp(), reading.lastContact());
            if (reading.problem().isPresent()) {
                json.writeStringField("problem", reading.problem().get().getMessage());
            }
            if (!reading.failedViews().isEmpty()) {
                json.writeObjectFieldStart("failed_views");
                for (Map.Entry<String, LockstepException> view :
                        reading.failedViews().entrySet()) {
                    json.writeStringField(view.getKey(), view.getValue().getMessage());
                }
                json.writeEndObject();
            }
            json.writeEndObject();
        }
        json.writeEndObject();
    }

    private void writeContact(boolean isUp, Optional<Instant> lastContact) throws IOException {
        json.writeBooleanField("up", isUp);
        json.writeStringField("last_contact", lastContact.map(Instant::toString).orElse(null));
    }

    private void writeError(LockstepException error) throws IOException {
        json.writeObjectFieldStart("error");
        json.writeStringField("code", error.code().name());
        json.writeStringField("message", error.plainMessage());
        for (Map.Entry<Fact, String> fact : error.facts().entrySet()) {
            json.writeStringField(fact.getKey().label(), fact.getValue());
        }
        json.writeEndObject();
    }
}
