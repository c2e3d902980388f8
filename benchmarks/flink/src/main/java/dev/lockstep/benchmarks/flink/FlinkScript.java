package dev.lockstep.benchmarks.flink;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.ExecutionException;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;

/**
 * Runs a SQL script to its end on a streaming cluster inside this JVM: {@code FlinkScript FILE [SETTING=VALUE]...}.
 * A semicolon at the end of a line ends a statement.
 */
public final class FlinkScript {
    private FlinkScript() {}

    public static void main(String[] arguments) throws IOException, ExecutionException, InterruptedException {
        Configuration configuration = new Configuration();
        for (String setting : List.of(arguments).subList(1, arguments.length)) {
            String[] nameAndValue = setting.split("=", 2);
            configuration.setString(nameAndValue[0], nameAndValue[1]);
        }
        TableEnvironment flink = TableEnvironment.create(EnvironmentSettings.newInstance()
                .inStreamingMode()
                .withConfiguration(configuration)
                .build());
        for (String statement : Files.readString(Path.of(arguments[0])).split(";\n", -1)) {
            if (!statement.isBlank()) {
                flink.executeSql(statement).await();
            }
        }
        // The cluster's orderly shutdown is no part of the job.
        System.exit(0);
    }
}
