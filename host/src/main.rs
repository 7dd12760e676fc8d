fn main() -> std::process::ExitCode {
    vetbox::cli::main(std::env::args_os())
}
