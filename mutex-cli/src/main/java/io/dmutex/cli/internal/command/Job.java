package io.dmutex.cli.internal.command;

import io.dmutex.cli.internal.text.Arguments;
import io.dmutex.cli.internal.text.Word;
import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.Stack;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.IParameterConsumer;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/**
 * The lock's name and the command of a {@code run}. Our options may stand anywhere before the
 * command; every word from its first on is its own.
 */
@SuppressWarnings("JdkObsolete") // Picocli hands over its arguments in a Stack.
final class Job {
  /** As many as always fit in a label's 256 bytes. */
  private static final int LABEL_CHARACTERS = 64;

  private static final List<String> SHELL_OPTIONS = List.of("-c", "--command");

  @Parameters(hidden = true, parameterConsumer = Operands.class)
  private List<Word> operands = new ArrayList<>();

  @Option(
      names = {"-c", "--command"},
      paramLabel = "SHELL-COMMAND",
      parameterConsumer = ShellCommand.class,
      description = "Run this one argument with $SHELL, or else /bin/sh.")
  private @Nullable Word shellCommand;

  /** Takes the name, and later all the words that are left, as they are. */
  static final class Operands implements IParameterConsumer {
    @Override
    public void consumeParameters(Stack<String> words, ArgSpec spec, CommandSpec run) {
      List<Word> operands = spec.getValue();
      if (operands.isEmpty()) {
        operands.add(new Word(words.pop()));
        // If a -- came before the name, the parser knows neither of these any more.
        if (!words.isEmpty() && SHELL_OPTIONS.contains(words.peek())) {
          words.pop();
          new ShellCommand().consumeParameters(words, run.findOption('c'), run);
        }
        if (words.isEmpty() || !words.peek().equals("--")) {
          return;
        }
        words.pop();
      }
      while (!words.isEmpty()) {
        operands.add(new Word(words.pop()));
      }
    }
  }

  /** Takes the argument of {@code -c}, which need not be text and may look like an option. */
  static final class ShellCommand implements IParameterConsumer {
    @Override
    public void consumeParameters(Stack<String> words, ArgSpec spec, CommandSpec run) {
      List<Word> operands = run.positionalParameters().get(0).getValue();
      if (words.isEmpty() || spec.getValue() != null || (!operands.isEmpty() && words.size() > 1)) {
        throw oneShellCommand();
      }
      spec.setValue(new Word(words.pop()));
    }
  }

  boolean isNamed() {
    return !operands.isEmpty();
  }

  void requireComplete() {
    if (shellCommand != null && operands.size() > 1) {
      throw oneShellCommand();
    }
    if (operands.size() < (shellCommand == null ? 2 : 1)) {
      throw new Exit(
          Exit.USAGE,
          "run needs a lock's name and a command, as in: dmutex run backup ./backup.sh");
    }
    Dmutex.text(operands.get(0));
  }

  String name() {
    return operands.get(0).text();
  }

  List<Word> command() {
    if (shellCommand == null) {
      return operands.subList(1, operands.size());
    }
    Word shell =
        Arguments.variable("SHELL").filter(it -> !it.bytes().isEmpty()).orElse(Word.of("/bin/sh"));
    return List.of(shell, Word.of("-c"), shellCommand);
  }

  /** Returns the program for display. A quoted command line or a variable may hold a secret. */
  String program() {
    String word = command().get(0).text();
    return new File(word).exists() ? word : word.replaceFirst("(?s)([\\s=]).*", "$1...");
  }

  /** Returns the program's name alone, since its arguments may be secret. */
  String label() {
    String file = program().substring(program().lastIndexOf('/') + 1);
    int characters = Math.min(LABEL_CHARACTERS, file.codePointCount(0, file.length()));
    return file.substring(0, file.offsetByCodePoints(0, characters));
  }

  private static Exit oneShellCommand() {
    return new Exit(
        Exit.USAGE, "-c takes the whole command as one argument, as in: -c 'make && make install'");
  }
}
