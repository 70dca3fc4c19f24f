# Names in inline source, such as that of `python -c` and `node -e`.

# Processes
# ---------

# A source with one of these in it may start a process.
spawn_signs: [os.system, os.popen, os.exec, os.spawn, subprocess, pty.spawn, child_process, execSync, Bun.spawn, Bun.$,
  Deno.Command, shell_exec, passthru, proc_open, IO.popen, Open3, do shell script, "%x("]
# These count only as whole names: `system("…")` in Perl, Ruby, PHP or awk, but not `platform.system()`.
bare_spawn_signs: [system(, 'system "', "system '", qx(, "qx{", qx/]
# In such a source, these functions start one.
spawners: [system, popen, Popen, run, call, check_call, check_output, getoutput, getstatusoutput, exec, execSync, execFile,
  execFileSync, spawn, spawnSync, shell_exec, passthru, script]

# Files
# -----

# Their functions take the path as the first argument. Python's `Path` has it before the dot.
file_modules: [os, shutil, io, codecs, gzip, fileinput, File, IO, FileUtils, Dir, Bun, Deno]
tree_removers: [rmtree, rm_r, rm_rf, remove_tree, remove_dir, rimraf]
# These give the path, the text or the list that is their first argument,
keep_argument: [str, String, enumerate, sorted, list, expanduser, expand_path, abspath, realpath, normpath, entries, keys,
  text, SQL, raw, dedent, quote]
# and these the one before the dot.
keep_receiver: [resolve, absolute, expanduser, as_posix, items, keys, strip, trim, toString, filter, sort, encode]

# Secrets
# -------

printers: [print*, console, stdout, $stdout, STDOUT, puts, echo, var_dump, pp, say]
# Any of their methods prints.
outputs: [console, stdout, stderr, logging, logger]
# Their result still shows their arguments. Any other function is taken to use a secret, and not to return it.
formatters: [str, String, repr, join, format, pformat, sprintf, concat, dedent, dump, dumps, stringify, json_encode, inspect,
  enumerate, list, tuple, sorted, map, fromEntries, dict, assign, b64encode, btoa]
# Their result shows nothing of what stands before the dot.
measures: [keys, length, size, count, index, indexOf, find, rfind, startswith, startsWith, endswith, endsWith, includes,
  isdigit, hasOwnProperty, key, nil, empty, present]

# Approval
# --------

# With these, Python can do no more than compute and print.
pure_modules: [json, sys, re, csv, math, time, datetime, decimal, statistics, collections, itertools, string, textwrap,
  pprint, hashlib, struct, zlib]
plain_in_sys: [stdin, stdout, stderr, argv, exit]
# With one of these, a source can reach beyond its input.
risky_in_python: [eval, exec, compile, getattr, setattr, globals, locals, vars, breakpoint, help, builtins, bltns, modules,
  os, io, codecs, get_field]
risky_in_awk: [system, ENVIRON, ARGV, ARGC, SYMTAB, PROCINFO]
risky_in_jq: [env, ENV, strenv, envsubst, import, include, modulemeta, eval, system, load, load_str, load_xml, load_props,
  load_base64, strload]
