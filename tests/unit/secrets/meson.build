foreach name : ['contents', 'formats', 'in_place', 'judge', 'restore', 'rules', 'throwaway',
                'values', 'vendors']
  units += {'secrets-' + name: files(name + '.c', 'marked.c', 'sample.c')}
endforeach
foreach scanner : ['dotenv', 'shell', 'ini', 'netrc', 'pgpass', 'urls', 'json', 'yaml', 'toml', 'hcl', 'pem',
                   'xml', 'pairs', 'code', 'text']
  fuzzers += {scanner: files('../../fuzz/scanner.c')}
endforeach
