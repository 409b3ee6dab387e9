package io.dmutex.cli.internal.command;

import io.dmutex.cli.internal.text.Arguments;
import io.dmutex.cli.internal.text.Word;
import java.io.File;
import java.util.List;

/** The {@code NAME -- COMMAND...} of a {@code run}. */
record Job(String name, List<Word> command) {
  /** As many as always fit in a label's 256 bytes. */
  private static final int LABEL_CHARACTERS = 64;

  /**
   * Finds the name and the command. The {@code --} is required, or an option of the command's could
   * be taken for ours. A name that starts with a dash goes after one more.
   *
   * @param operands what the parser found beside options, which includes the first few words after
   *     {@code --}
   */
  static Job of(List<String> operands, Arguments arguments) {
    List<Word> rest = arguments.afterDelimiter();
    int before = operands.size() - Math.min(rest.size(), Dmutex.PARSED_AFTER_DELIMITER);
    if (before == 1 && !rest.isEmpty()) {
      return new Job(operands.get(0), rest);
    }
    if (before == 0 && rest.size() > 2 && rest.get(1).bytes().equals(Arguments.DELIMITER)) {
      return new Job(Dmutex.text(rest.get(0)), rest.subList(2, rest.size()));
    }
    throw new Exit(
        Exit.USAGE,
        "run needs one lock name, then --, then a command, as in: dmutex run backup -- ./backup.sh");
  }

  /** Returns the program for display. A quoted command line or a variable may hold a secret. */
  String program() {
    String word = command.get(0).text();
    return new File(word).exists() ? word : word.replaceFirst("(?s)([\\s=]).*", "$1...");
  }

  /** Returns the program's name alone, since its arguments may be secret. */
  String label() {
    String file = program().substring(program().lastIndexOf('/') + 1);
    int characters = Math.min(LABEL_CHARACTERS, file.codePointCount(0, file.length()));
    return file.substring(0, file.offsetByCodePoints(0, characters));
  }
}
