package dev.lockstep.cli.internal.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.logging.LogManager;
import java.util.logging.LogRecord;
import org.slf4j.bridge.SLF4JBridgeHandler;

/**
 * Sends {@code java.util.logging}, and with it {@code System.Logger}, on to SLF4J. The JDK makes an instance when its logging
 * is first used, because the property {@code java.util.logging.config.class} names this class.
 */
public final class JdkLogs {
    public JdkLogs() throws IOException {
        String settings = "handlers=" + Bridge.class.getName();
        LogManager.getLogManager().readConfiguration(new ByteArrayInputStream(settings.getBytes(UTF_8)));
    }

    /** Passes a record on without its parameters, so that its template stays one that {@link LibraryRecords} can show. */
    public static final class Bridge extends SLF4JBridgeHandler {
        @Override
        public void publish(LogRecord record) {
            record.setParameters(null);
            super.publish(record);
        }
    }
}
